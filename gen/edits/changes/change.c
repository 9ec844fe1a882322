#include "edits/changes/change.h"

#include "base/arena.h"
#include "formats/ptx/token.h"

void changes_add(Changes *changes, const Change *change)
{
    if (!map_get(&changes->positions, change->key)) {
        size_t *position = NEW(size_t);
        *position = changes->count;
        map_put(&changes->positions, change->key, position);
    }
    PUSH(changes, *change);
}

void changes_extend(Changes *changes, Changes more)
{
    EACH (change, more)
        changes_add(changes, change);
}

Changes changes_joined(Changes first, Changes second)
{
    Changes all = {0};
    changes_extend(&all, first);
    changes_extend(&all, second);
    return all;
}

const Change *changes_find(Changes changes, const char *key)
{
    const size_t *position = map_get(&changes.positions, key);
    return position ? &changes.items[*position] : NULL;
}

static StrList comments_in(Bytes lead)
{
    StrList comments = {0};
    for (Bytes token = token_next_any(&lead); token.size; token = token_next_any(&lead))
        ADD(&comments, str_copy(token.data, token.size));
    return comments;
}

static const char *own_comments(const PtxItem *item, const Map *known)
{
    Buffer own = {0};
    const StrList comments = comments_in(item->lead);
    EACH (comment, comments)
        if (!map_get(known, comment_words(bytes_of(*comment))))
            buffer_format(&own, "%s\n", *comment);
    return buffer_text(&own);
}

static bool names_any(const PtxModule *module, const PtxItem *item, const Map *variables)
{
    if (!variables->count)
        return false;
    const PtxItems data = generated_data(module, item);
    EACH (variable, data)
        if (map_get(variables, (*variable)->name))
            return true;
    return false;
}

static bool differs(const PtxItem *old, const PtxItem *item)
{
    return !old || !tokens_equal(old->text, item->text);
}

Changes changes_between(const PtxModule *base, const PtxModule *edited)
{
    Map known_comments = {0};
    Map changed_data = {0};
    EACH (item, base->items) {
        const StrList comments = comments_in(item->lead);
        EACH (comment, comments)
            map_add(&known_comments, comment_words(bytes_of(*comment)));
    }
    EACH (item, edited->items)
        if (item->is_generated && differs(ptx_find(base, item->key), item))
            map_add(&changed_data, item->name);
    Changes changes = {0};
    Buffer comment = {0};
    EACH (item, edited->items) {
        // A comment above generated data moves down to the next item, which has a name to keep it by.
        buffer_add(&comment, own_comments(item, &known_comments));
        if (item->is_generated)
            continue;
        if (comment.size || differs(ptx_find(base, item->key), item) ||
            names_any(edited, item, &changed_data))
            changes_add(&changes, &(Change){item->key, ptx_item_title(item), edited, item,
                                            buffer_text(&comment), .old = base});
        comment = (Buffer){0};
    }
    EACH (item, base->items)
        if (!item->is_generated && !ptx_find(edited, item->key))
            changes_add(&changes, &(Change){item->key, ptx_item_title(item), edited, NULL, "", .old = base});
    return changes;
}

const PtxItem *change_old_item(const Change *change)
{
    return change->old ? ptx_find(change->old, change->key) : NULL;
}

bool change_is_kernel(const Change *change)
{
    return change->item && change->item->is_kernel;
}

StrList changes_titles(Changes changes)
{
    StrList titles = {0};
    EACH (change, changes)
        ADD(&titles, change->title);
    return list_unique(titles);
}

const char *item_for_reading(const PtxModule *module, const PtxItem *item, const char *comment)
{
    if (!item)
        return "";
    Buffer text = {0};
    const PtxItems data = generated_data(module, item);
    EACH (variable, data)
        buffer_format(&text, "%.*s\n", (int)(*variable)->text.size, (*variable)->text.data);
    buffer_add(&text, comment);
    add_without_debug_lines(&text, item->text);
    if (item->text.size)
        buffer_add_char(&text, '\n');
    return buffer_text(&text);
}
