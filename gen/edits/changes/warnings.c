// Edits that assemble, and yet may not do what their author means.
#include "edits/changes/compose.h"

#include <string.h>

// The keys of all that a launch, a table of pointers or another file can lead to.
static Map reachable(const PtxModule *module, bool is_relocatable)
{
    Map seen = {0};
    PtxItems reached = {0};
    EACH (item, module->items) {
        const bool is_exported = is_relocatable && (item->is_visible || item->is_weak);
        if (item->is_kernel || is_exported || item->kind == ITEM_VARIABLE || item->kind == ITEM_OTHER)
            items_reach(module, item, &seen, &reached);
    }
    return seen;
}

static bool is_device_function(const Change *change)
{
    return change->item && change->item->kind == ITEM_FUNCTION && !change->item->is_kernel;
}

static const char *initial_value(const PtxModule *module, const PtxItem *item)
{
    return str_or(strchr(canonical_text(module, item), '='), "");
}

static bool changes_initial_value(const Change *change, const PtxModule *compiled)
{
    const PtxItem *old = ptx_find(compiled, change->key);
    if (!old || !change->item || old->kind != ITEM_VARIABLE)
        return false;
    return !str_equal(initial_value(compiled, old), initial_value(change->module, change->item));
}

StrList warnings_of_changes(const Merged *merged, bool is_relocatable)
{
    const Changes used = changes_joined(merged->edited, merged->pinned);
    Map called = {0};
    StrList warnings = {0};
    EACH (change, used) {
        if (is_device_function(change) && !called.count)
            called = reachable(merged->result, is_relocatable);
        const bool is_own = !change->pin && ptx_find(merged->compiled, change->key);
        if (is_device_function(change) && !map_get(&called, change->key))
            ADD(&warnings, str_format("nothing calls %s, so its code has no effect", change->title));
        else if (is_own && is_device_function(change))
            ADD(&warnings, str_format("%s is a device function: callers that inlined it keep the old code "
                                      "(there are none if it is __noinline__)",
                                      change->title));
        else if (is_own && changes_initial_value(change, merged->compiled))
            ADD(&warnings, str_format("%s has another value: if it is const in the source, code into which "
                                      "the compiler has folded it keeps the old one",
                                      change->title));
    }
    return warnings;
}
