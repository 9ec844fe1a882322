#include "ptx/change.h"

#include "ptx/token.h"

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
        if (!map_get(known, *comment))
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

Changes changes_between(const PtxModule *base, const PtxModule *edited, const char *module_id)
{
    Map known_comments = {0};
    Map changed_data = {0};
    EACH (item, base->items) {
        const StrList comments = comments_in(item->lead);
        EACH (comment, comments)
            map_add(&known_comments, *comment);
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
            PUSH(&changes,
                 {item->key, ptx_item_title(item), base_fingerprint(base, item->key, item, module_id), edited,
                  item, buffer_text(&comment)});
        comment = (Buffer){0};
    }
    EACH (item, base->items)
        if (!item->is_generated && !ptx_find(edited, item->key))
            PUSH(&changes, {item->key, ptx_item_title(item),
                            base_fingerprint(base, item->key, NULL, module_id), edited, NULL, ""});
    return changes;
}

bool change_fits(const Change *change, const PtxModule *base, const char *module_id)
{
    const PtxItem *item = ptx_find(base, change->key);
    if (str_equal(change->base, base_fingerprint(base, change->key, change->item, module_id)))
        return true;
    if (!item || !change->item)
        return !item && !change->item;
    return str_equal(canonical_text(base, item), canonical_text(change->module, change->item));
}

const Change *changes_find(Changes changes, const char *key)
{
    EACH (change, changes)
        if (str_equal(change->key, key))
            return change;
    return NULL;
}

StrList changes_titles(Changes changes)
{
    StrList titles = {0};
    EACH (change, changes)
        ADD(&titles, change->title);
    return list_unique(titles);
}

static const char *readable(PtxItems data, const PtxItem *item, const char *comment)
{
    Buffer text = {0};
    EACH (variable, data)
        buffer_format(&text, "%.*s\n", (int)(*variable)->text.size, (*variable)->text.data);
    buffer_add(&text, comment);
    add_without_debug_lines(&text, item->text);
    if (item->text.size)
        buffer_add_char(&text, '\n');
    return buffer_text(&text);
}

const char *item_for_reading(const PtxModule *module, const PtxItem *item, const char *comment)
{
    if (!item)
        return "";
    return readable(generated_data(module, item), item, comment);
}

const char *item_with_data(const PtxModule *module, const char *key)
{
    const PtxItem *item = ptx_find(module, key);
    if (!item)
        return "";
    return readable(named_data(module, item), item, "");
}
