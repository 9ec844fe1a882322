// Which files a finished call does without.
#include "adopt/wrapper/call.h"

#include "base/file.h"
#include "base/path.h"
#include "edits/guard/store.h"
#include "model/toolchain/names.h"
#include "rules/fresh/evicted.h"

bool wrapper_claim_units(const WrapperCall *call, const Compiled *compiled)
{
    StrList folders = {0};
    EACH (source, compiled->sources)
        ADD(&folders, path_folder(source->result));
    folders = list_unique(folders);
    list_sort(&folders);
    // Held until the process ends, since another call could evict what this one's steps are reading.
    EACH (folder, folders)
        if (file_lock(layout_step_file(&call->layout, *folder, ".lock")) < 0)
            return false;
    EACH (source, compiled->sources) {
        EACH (ptx, source->unit.ptx) {
            const char *path = compiled_ptx_path(ptx->path);
            if (file_is_evicted(path) && !store_has_base(&call->layout, ptx->path) && !file_recall(path))
                return false;
        }
    }
    return true;
}

static bool is_host_source(const char *path, const Bindings *bindings)
{
    return str_equal(path, pattern_fill(unit_file(FILE_HOST_SOURCE, NULL).path, bindings));
}

// The store has the compiler's PTX as the base. The other two are read once, or soon made again.
static StrList spent_files(const Graph *graph)
{
    StrList spent = {0};
    StrList needed = {0};
    EACH (edge, graph->edges) {
        const Step step = step_fill(&edge->rule->step, edge->bindings);
        EACH (path, step.ptx.unchecked)
            ADD(&needed, compiled_ptx_path(*path));
        if (step.kind == STEP_GUARD)
            ADD(&spent, compiled_ptx_path(step.outputs.items[0]));
        if (step.kind == STEP_PARTIAL_LINK)
            ADD(&spent, LAST(step.inputs));
        if (step.kind == STEP_FRONTEND && is_host_source(step.outputs.items[0], edge->bindings))
            ADD(&spent, step.outputs.items[0]);
    }
    StrList files = {0};
    EACH (path, spent)
        if (!list_has(needed, *path))
            ADD(&files, *path);
    return files;
}

bool wrapper_evict(const WrapperCall *call, const Compiled *compiled)
{
    StrList files = spent_files(&compiled->graph);
    EACH (source, compiled->sources)
        if (!invocation_links(&call->invocation))
            ADD(&files, source->result);
    EACH (path, files)
        if (!file_evict(*path))
            return false;
    return true;
}
