#include "run/splice/changes.h"

#include "formats/ptx/token.h"

#include <string.h>

// Beyond this, looking for callers would take long, and so would ptxas.
enum { MOST_DEVICE_FUNCTIONS = 64 };

static bool is_plain_text(Bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if ((text.data[i] < ' ' || text.data[i] > '~') && text.data[i] != '\t' && text.data[i] != '\n')
            return false;
    return true;
}

// cicc numbers the calls of a whole file in comments. ptxas must see other characters, which it refuses.
static bool has_same_code(Bytes before, Bytes after)
{
    if (bytes_equal(before, after))
        return true;
    while (before.size || after.size) {
        const Bytes old = line_next(&before);
        const Bytes new = line_next(&after);
        if (bytes_equal(old, new))
            continue;
        const char *comment = memmem(new.data, new.size, "// callseq ", strlen("// callseq "));
        if (!comment || !is_plain_text(new) || bytes_contain(new, "*/") || bytes_contain(old, "*/"))
            return false;
        if (!bytes_start(old, str_copy(new.data, (size_t)(comment - new.data) + strlen("//"))))
            return false;
    }
    return true;
}

const PtxItem *item_named(const PtxModule *module, Bytes name)
{
    const PtxItem *item = map_get_bytes(&module->by_name, name);
    if (!item || item->kind != ITEM_DECLARATION)
        return item;
    const PtxItem *body = ptx_find(module, str_concat("function ", item->name));
    return body ? body : item;
}

Items items_named(const PtxModule *module, const PtxItem *item)
{
    Items named = {0};
    Bytes rest = item->text;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        const PtxItem *found = item_named(module, token);
        if (found && found != item)
            PUSH(&named, found);
    }
    return named;
}

static StrList calls_of(const PtxModule *module, const PtxItem *item)
{
    const Items named = items_named(module, item);
    StrList calls = {0};
    EACH (each, named)
        if ((*each)->kind == ITEM_FUNCTION)
            ADD(&calls, (*each)->name);
    return calls;
}

void add_item(Items *items, Map *seen, const PtxItem *item)
{
    if (map_add(seen, item->key))
        PUSH(items, item);
}

// Line information holds the text, with its comments.
static bool is_same(const Cut *cut, const PtxItem *old, const PtxItem *new)
{
    if (cut->keeps_lines)
        return bytes_equal(old->lead, new->lead) && bytes_equal(old->text, new->text);
    return has_same_code(old->text, new->text);
}

const char *find_changes(Cut *cut)
{
    if (cut->before->items.count != cut->after->items.count)
        return "a function or a variable has come or gone";
    for (size_t i = 0; i < cut->after->items.count; i++) {
        const PtxItem *old = &cut->before->items.items[i];
        const PtxItem *new = &cut->after->items.items[i];
        if (!str_equal(old->key, new->key))
            return "a function or a variable has come, gone or moved";
        if (new->kind == ITEM_OTHER)
            return "the file has a statement outside its functions that may bear on them";
        if (is_same(cut, old, new))
            continue;
        if (new->kind != ITEM_FUNCTION || old->is_kernel != new->is_kernel)
            return str_format("%s has changed, which is no function's body", ptx_item_title(new));
        // What ptxas does with a function may depend on the calls in the whole file.
        if (!list_equal(calls_of(cut->before, old), calls_of(cut->after, new)))
            return str_format("%s makes other calls than before", ptx_item_title(new));
        add_item(&cut->changed, &cut->is_changed, new);
    }
    return cut->changed.count ? NULL : "no function has changed";
}

static bool names(const PtxModule *module, const PtxItem *item, const PtxItem *wanted)
{
    if (!bytes_contain(item->text, wanted->name))
        return false;
    const Items named = items_named(module, item);
    EACH (each, named)
        if (*each == wanted)
            return true;
    return false;
}

const char *add_callers(Cut *cut)
{
    size_t searches = 0;
    for (size_t i = 0; i < cut->changed.count; i++) {
        const PtxItem *callee = cut->changed.items[i];
        if (callee->is_kernel)
            continue;
        if (++searches > MOST_DEVICE_FUNCTIONS)
            return "too many device functions have changed";
        EACH (item, cut->after->items)
            if (item->kind == ITEM_FUNCTION && names(cut->after, item, callee))
                add_item(&cut->changed, &cut->is_changed, item);
    }
    return NULL;
}
