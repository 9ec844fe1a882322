// Compiling the CUDA sources of one call.
#include "adopt/wrapper/call.h"

#include "adopt/wrapper/executor.h"
#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/history.h"
#include "adopt/wrapper/link_check.h"
#include "adopt/wrapper/make_flags.h"
#include "adopt/wrapper/versions.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "edits/pins/orphans.h"
#include "model/toolchain/side_files.h"
#include "model/unit/manifest.h"
#include "model/unit/setup.h"
#include "rules/fresh/evicted.h"
#include "rules/graph/pipeline.h"
#include "run/draft/drafts.h"

#include <string.h>
#include <time.h>

// So that `cuninja ptx` can repeat it, and can tell what has reached the output.
static void note_call(const WrapperCall *call, const Graph *graph, CompiledSource *source)
{
    Unit *unit = &source->unit;
    const StrList names = list_split(CALL_VARIABLES, " ");
    unit->call.argv = LIST(call->nvcc);
    list_extend(&unit->call.argv, call->words);
    EACH (name, names)
        if (environment_get(*name))
            ADD(&unit->call.environment, str_format("%s=%s", *name, environment_get(*name)));
    // An editable file is not among them: its readers are judged by its content, and not by its signature.
    for (size_t i = source->first_edge; i < source->end_edge; i++)
        if (graph->edges.items[i].rule->step.kind != STEP_GUARD)
            ADD(&unit->call.made, graph->edges.items[i].outputs.items[0]);
}

static bool add_jobs(const WrapperCall *call, Compiled *compiled)
{
    const Layout *layout = &call->layout;
    Graph *graph = &compiled->graph;
    *graph = (Graph){.layout = layout};
    Pipeline pipeline = {.graph = graph};
    UnitSetup setup = {layout, .use_pins = wrapper_uses_pins()};
    EACH (source, compiled->sources) {
        const char *folder = wrapper_files_folder(
            layout, str_format("%s.dir/%s", source->target, wrapper_target(layout, source->source)));
        Unit *unit = &source->unit;
        unit->target = source->target;
        unit->target_type = "object";
        unit->source = source->source;
        unit->call.output = source->output;
        unit->call.is_linked_at_once = invocation_links(&call->invocation);
        unit->gen.reads = call->options_files;
        if (unit->gen.recipe->request.product != PRODUCT_OBJECT)
            unit->output = path_join(folder, "result");
        if (!unit_set_up(&setup, unit, folder, module_seed(layout, unit)))
            return false;
        source->result = str_or(unit->object, unit->output);
        source->first_edge = graph->edges.count;
        pipeline_add(&pipeline, unit, (StrList){0}, "");
        source->end_edge = graph->edges.count;
        note_call(call, graph, source);
    }
    return true;
}

static bool write_manifests(const Layout *layout, const Compiled *compiled)
{
    EACH (source, compiled->sources) {
        Units units = {0};
        EACH (other, compiled->sources)
            if (str_equal(other->target, source->target))
                PUSH(&units, other->unit);
        if (!manifest_write(layout, hash_name(source->target), units))
            return false;
    }
    return true;
}

static bool may_lack_side_file(const Step *step)
{
    if (!step->callers_file)
        return false;
    if (step->kind == STEP_FRONTEND)
        return !file_exists(step->callers_file);
    return !side_files_are_there(step->command, step->callers_file);
}

// The caller knows things that no record does, so its call is taken as an order, unless a PTX edit or a pin
// explains it.
static bool must_preprocess(const Compiled *compiled)
{
    EACH (source, compiled->sources)
        if (!file_exists(source->output))
            return true;
    EACH (edge, compiled->graph.edges)
        if (may_lack_side_file(&edge->rule->step))
            return true;
    return make_has_flag('B') || !only_ptx_has_changed(&compiled->graph);
}

// The stamp would keep the next run of the build from replacing a draft.
static void forbid_drafts_behind_stamps(const Compiled *compiled)
{
    EACH (source, compiled->sources)
        if (history_stamps(&source->unit).count)
            drafts_forbid();
}

// After the delivery, so that of two calls side by side at least one sees the other.
static bool check_copies(const WrapperCall *call, const Compiled *compiled)
{
    Units units = {0};
    EACH (source, compiled->sources)
        PUSH(&units, source->unit);
    if (link_check_ahead(&call->layout, units))
        return true;
    // Or the next build would take them for done.
    EACH (unit, units)
        (void)file_remove(unit->call.output);
    return false;
}

bool wrapper_compile(const WrapperCall *call, Compiled *compiled)
{
    enum { MARGIN_SECONDS = 2 };
    const NvccArgs args = call->invocation.args;
    ExecuteOptions options = {.jobs = invocation_threads(&call->invocation), .status = &compiled->failure};
    // Ninja 1.12 reruns a command whose depfile names a file newer than the command's start.
    if (nvcc_args_find(args, NVCC_DEPS) || nvcc_args_find(args, NVCC_USER_DEPS))
        options.ptx_date = time(NULL) - MARGIN_SECONDS;
    if (!add_jobs(call, compiled) || !write_manifests(&call->layout, compiled))
        return false;
    // The fixes that it names need these units in the manifest, and the output must stay out of date.
    if (!wrapper_claim_units(call, compiled) || (compiled->sources.count && !orphans_check(&call->layout)))
        return false;
    forbid_drafts_behind_stamps(compiled);
    options.is_forced = must_preprocess(compiled);
    EACH (source, compiled->sources)
        if (!file_recall(source->result))
            return false;
    if (!execute(&compiled->graph, options))
        return false;
    if (!wrapper_write_deps(call, compiled))
        return false;
    EACH (source, compiled->sources)
        if (!history_note_compile(&call->layout, &source->unit) ||
            !version_note(&call->layout, &source->unit))
            return false;
    if (invocation_links(&call->invocation))
        return wrapper_evict(call, compiled);
    EACH (source, compiled->sources) {
        Bytes content;
        // The assembler replaces a link, and nvcc's own tools write through one.
        const char *path = source->unit.object ? source->output : path_real(source->output);
        if (!file_load(source->result, &content) || !file_replace(path, content))
            return false;
    }
    return wrapper_evict(call, compiled) && check_copies(call, compiled);
}

bool wrapper_make_ptx(const WrapperCall *call, Compiled *compiled)
{
    if (!add_jobs(call, compiled) || !wrapper_claim_units(call, compiled))
        return false;
    Graph graph = {.layout = &call->layout};
    EACH (edge, compiled->graph.edges)
        if (edge->rule->step.kind == STEP_FRONTEND && str_ends(edge->outputs.items[0], ".cicc"))
            PUSH(&graph.edges, *edge);
    return execute(&graph, (ExecuteOptions){0});
}
