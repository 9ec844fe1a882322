// Which functions an edit bears on.
#include "edits/changes/change.h"

static bool reaches_change(const PtxModule *module, const PtxItem *function, Changes changes)
{
    PtxItems reached = {0};
    items_reach(module, function, &(Map){0}, &reached);
    EACH (item, reached)
        if (changes_find(changes, (*item)->key))
            return true;
    return false;
}

void functions_affected(const PtxModule *module, Changes changes, Map *names)
{
    // No function runs a kernel's code, so edits of kernels alone need no search.
    bool has_shared_item = false;
    EACH (change, changes) {
        if (change_is_kernel(change))
            map_add(names, change->item->name);
        else
            has_shared_item = true;
    }
    if (!has_shared_item)
        return;
    EACH (item, module->items)
        if (item->kind == ITEM_FUNCTION && reaches_change(module, item, changes))
            map_add(names, item->name);
}
