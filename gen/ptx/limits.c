#include "ptx/limits.h"

#include "base/arena.h"

#include <ctype.h>
#include <stdlib.h>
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

StrList limits_of_changes(const Merged *merged, bool is_relocatable)
{
    Changes used = {0};
    changes_extend(&used, merged->edited);
    changes_extend(&used, merged->pinned);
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

// Without the numbers of registers and labels, which shift with any change.
static StrList statement_shapes(const PtxModule *module, const PtxItem *item)
{
    Buffer shapes = {0};
    bool in_numbered_name = false;
    for (const char *c = canonical_text(module, item); *c; c++) {
        in_numbered_name = *c == '%' || *c == '$' || (in_numbered_name && *c != ' ');
        if (!in_numbered_name || !isdigit((unsigned char)*c))
            buffer_add_char(&shapes, *c);
    }
    return list_split(buffer_text(&shapes), ";");
}

static void tally(Map *counts, StrList shapes, long step)
{
    EACH (shape, shapes) {
        if (!map_get(counts, *shape))
            map_put(counts, *shape, NEW(long));
        *(long *)map_get(counts, *shape) += step;
    }
}

static long distance(StrList a, StrList b)
{
    Map counts = {0};
    tally(&counts, a, 1);
    tally(&counts, b, -1);
    long total = 0;
    for (size_t i = 0; i < counts.capacity; i++)
        if (counts.slots[i].value)
            total += labs(*(const long *)counts.slots[i].value);
    return total;
}

bool change_looks_outdated(const Change *change, const PtxModule *compiled, const PtxModule *previous)
{
    const PtxItem *now = ptx_find(compiled, change->key);
    const PtxItem *before = ptx_find(previous, change->key);
    if (!now || !before || !change->item ||
        str_equal(item_digest(compiled, now), item_digest(previous, before)))
        return false;
    if (str_equal(item_digest(change->module, change->item), item_digest(previous, before)))
        return true;
    const StrList edit = statement_shapes(change->module, change->item);
    return distance(edit, statement_shapes(previous, before)) <
           distance(edit, statement_shapes(compiled, now));
}
