#include "run/draft/patch.h"

#include "edits/changes/change.h"
#include "formats/ptx/canonical.h"
#include "formats/ptx/scan.h"
#include "run/splice/changes.h"

typedef struct {
    Items items;
    Map keys;
} Reach;

// Of the kernels that are among `names`, or of those that are not.
static Reach reach_of(const PtxModule *module, const Map *names, bool are_among)
{
    Reach reach = {0};
    EACH (item, module->items)
        if (item->kind == ITEM_FUNCTION && item->is_kernel &&
            (map_get(names, item->name) != NULL) == are_among)
            add_item(&reach.items, &reach.keys, item);
    for (size_t i = 0; i < reach.items.count; i++) {
        const Items named = items_named(module, reach.items.items[i]);
        // A kernel that another names is only an address to that one.
        EACH (each, named)
            if (!(*each)->is_kernel)
                add_item(&reach.items, &reach.keys, *each);
    }
    return reach;
}

static bool has_same(const PtxModule *module, const PtxModule *other, const PtxItem *item)
{
    const PtxItem *own = ptx_find(module, item->key);
    return own && str_equal(canonical_text(module, own), canonical_text(other, item));
}

static bool has_same_declaration(const PtxModule *base, const PtxModule *part, const PtxItem *function)
{
    const char *key = str_concat("declaration ", function->name);
    return !ptx_find(base, key) || (ptx_find(part, key) && has_same(base, part, ptx_find(part, key)));
}

const char *ptx_with_kernels(const char *base_text, const char *part_text, StrList kernels)
{
    const PtxModule *base = ptx_parse("", base_text);
    const PtxModule *part = ptx_parse("", part_text);
    if (!base || !part || ptx_has_indirect_call(base_text) || ptx_has_indirect_call(part_text))
        return NULL;
    Map names = {0};
    EACH (kernel, kernels) {
        if (!ptx_find(part, str_concat("function ", *kernel)))
            return NULL;
        map_add(&names, *kernel);
    }
    const Reach now = reach_of(part, &names, true);
    const Reach before = reach_of(base, &names, true);
    Reach others = {0};
    Changes changes = {0};
    EACH (each, now.items) {
        const PtxItem *item = *each;
        const bool is_function = item->kind == ITEM_FUNCTION;
        // Another function might come after its new caller.
        if (is_function && !map_get(&before.keys, item->key))
            return NULL;
        if (item->is_generated || (!item->is_kernel && has_same(base, part, item)))
            continue;
        if (!item->is_kernel && ptx_find(base, item->key)) {
            if (!others.items.count)
                others = reach_of(base, &names, false);
            if (!is_function || map_get(&others.keys, item->key) || !has_same_declaration(base, part, item))
                return NULL;
        }
        changes_add(&changes, &(Change){item->key, item->name, part, item, .comment = ""});
    }
    return changes_apply(base, changes);
}

const char *ptx_first_difference(const char *whole_text, const char *draft_text)
{
    if (str_equal(whole_text, draft_text))
        return NULL;
    const PtxModule *whole = ptx_parse("", whole_text);
    const PtxModule *draft = ptx_parse("", draft_text);
    if (!whole || !draft)
        return "the whole file";
    EACH (item, whole->items)
        if ((item->kind == ITEM_FUNCTION || item->kind == ITEM_VARIABLE) && !item->is_generated &&
            !has_same(draft, whole, item))
            return ptx_item_title(item);
    return NULL;
}
