// Whether a change still has the base that it was made on.
#include "edits/changes/fit.h"

ItemDependencies change_lost_dependencies(const Change *change, const PtxModule *compiled)
{
    ItemDependencies dependencies = {0};
    if (change->pin)
        dependencies = change->pin->dependencies;
    else if (change->old)
        dependencies = item_dependencies(change->old, change->key, change->module, change->item);
    ItemDependencies lost = {0};
    EACH (dependency, dependencies)
        if (!dependency_holds(dependency, compiled))
            PUSH(&lost, *dependency);
    return lost;
}

static bool base_matches(const Change *change, const PtxModule *compiled)
{
    if (!change->old)
        return false;
    const char *now = item_digest(compiled, ptx_find(compiled, change->key));
    return str_equal(item_digest(change->old, change_old_item(change)), now) &&
           !change_lost_dependencies(change, compiled).count;
}

bool change_fits(const Change *change, const PtxModule *compiled)
{
    const PtxItem *item = ptx_find(compiled, change->key);
    if (change->old == compiled || base_matches(change, compiled))
        return true;
    if (!item || !change->item)
        return !item && !change->item;
    return str_equal(canonical_text(compiled, item), canonical_text(change->module, change->item));
}
