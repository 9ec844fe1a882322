#include "run/draft/selection.h"

#include "base/arena.h"
#include "run/draft/ir_reader.h"

#include <inttypes.h>

typedef struct {
    const IrModule *module;
    size_t *visits; // for each global, the last search that came to it
    size_t searches;
    Indices reached;
} Search;

static Search search_open(const IrModule *module)
{
    return (Search){module, .visits = arena_alloc((module->globals.count + 1) * sizeof(size_t))};
}

static void search_from(Search *search, size_t start)
{
    search->reached.count = 0;
    search->visits[start] = ++search->searches;
    PUSH(&search->reached, start);
    for (size_t i = 0; i < search->reached.count; i++)
        EACH (used, search->module->globals.items[search->reached.items[i]].uses)
            if (search->visits[*used] != search->searches) {
                search->visits[*used] = search->searches;
                PUSH(&search->reached, *used);
            }
}

static uint64_t digest_from(Search *search, size_t start)
{
    search_from(search, start);
    uint64_t digest = 0;
    EACH (index, search->reached)
        digest = mix(digest, search->module->globals.items[*index].hash);
    return digest;
}

StrList ir_digests(const IrModule *module)
{
    Search search = search_open(module);
    StrList lines = LIST("");
    uint64_t rest = module->hash;
    for (size_t i = 0; i < module->globals.count; i++) {
        const IrGlobal *global = &module->globals.items[i];
        if (global->is_kernel || global->is_root)
            rest = mix_bytes(rest, bytes_of(global->name));
        if (global->is_kernel)
            ADD(&lines, str_format("%016" PRIx64, digest_from(&search, i)));
        else if (global->is_root)
            rest = mix(rest, digest_from(&search, i));
    }
    lines.items[0] = str_format("%016" PRIx64, rest);
    return lines;
}

// What NVVM makes of a variable that the host cannot reach depends on all its users. Adds to `keeps` those of
// the kept kernels' variables, and returns whether there were any more.
static bool keep_sharers(Search *search, bool *keeps)
{
    const IrModule *module = search->module;
    bool has_added = false;
    for (size_t i = 0; i < module->globals.count; i++) {
        if (!module->globals.items[i].is_kernel)
            continue;
        search_from(search, i);
        EACH (index, search->reached) {
            const IrGlobal *variable = &module->globals.items[*index];
            if (variable->is_writable && !variable->is_root && keeps[i] != keeps[*index])
                has_added = keeps[i] = keeps[*index] = true;
        }
    }
    return has_added;
}

bool select_kernels(const IrModule *module, StrList digests, StrList earlier, KernelSelection *selection)
{
    if (digests.count != earlier.count || !str_equal(digests.items[0], earlier.items[0]))
        return false;
    bool *keeps = arena_alloc(module->globals.count + 1);
    *selection = (KernelSelection){.keeps = keeps};
    for (size_t i = 0; i < module->globals.count; i++)
        if (module->globals.items[i].is_kernel) {
            const size_t line = ++selection->total;
            keeps[i] = !str_equal(digests.items[line], earlier.items[line]);
        }
    Search search = search_open(module);
    while (keep_sharers(&search, keeps))
        continue;
    for (size_t i = 0; i < module->globals.count; i++)
        if (keeps[i] && module->globals.items[i].is_kernel)
            ADD(&selection->kernels, module->globals.items[i].name);
    return true;
}
