// Compiling the CUDA sources of one call.
#include "stand_in/call.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "edits/editable.h"
#include "graph/pipeline.h"
#include "stand_in/executor.h"
#include "stand_in/folder.h"
#include "unit/manifest.h"
#include "unit/setup.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool uses_pins(void)
{
    return !str_equal(environment_get("CUNINJA_PINS"), "false");
}

static bool is_split(const Invocation *invocation, const char *input)
{
    const Language language = invocation_language(invocation, input);
    if (language == LANGUAGE_PTX)
        return invocation->mode == NVCC_COMPILE && invocation->relocatable;
    return language == LANGUAGE_CUDA && (invocation->mode != NVCC_DEVICE_LINK || invocation->relocatable);
}

static StrList compile_flags(const Invocation *invocation)
{
    NvccArgs kept = {0};
    EACH (arg, invocation->args)
        if (nvcc_option_shapes_compile(arg->role))
            PUSH(&kept, *arg);
    StrList flags = nvcc_args_for_plan(kept);
    if (invocation->relocatable)
        ADD(&flags, "-rdc=true");
    return flags;
}

bool stand_in_plan(StandIn *call, Compiled *compiled)
{
    const Invocation *invocation = &call->invocation;
    EACH (input, invocation->inputs) {
        const char *output = invocation_output(invocation, *input);
        if (is_split(invocation, *input))
            PUSH(&compiled->sources, {.source = path_argument(*input),
                                      .output = output,
                                      .target = stand_in_target(&call->layout, output)});
    }
    if (!compiled->sources.count)
        return true;
    if (!stand_in_prepare_folder(&call->layout) ||
        !planner_init(&compiled->planner, call->nvcc, NULL, layout_in_state(&call->layout, "plans")))
        return false;
    EACH (source, compiled->sources) {
        const Request request = {invocation_product(invocation),
                                 invocation_language(invocation, source->source) == LANGUAGE_PTX,
                                 .nvcc_flags = compile_flags(invocation)};
        if (!recipe_get(&compiled->planner, &request, &source->unit.recipe))
            return false;
    }
    return true;
}

// So that `cuninja ptx` can repeat it, and can tell what has reached the output.
static void note_call(const StandIn *call, const Graph *graph, CompiledSource *source)
{
    Unit *unit = &source->unit;
    const StrList names = list_split(CALL_VARIABLES, " ");
    unit->call = LIST(call->nvcc);
    list_extend(&unit->call, call->words);
    EACH (name, names)
        if (environment_get(*name))
            ADD(&unit->environment, str_format("%s=%s", *name, environment_get(*name)));
    for (size_t i = source->first_edge; i < source->end_edge; i++)
        ADD(&unit->made, graph->edges.items[i].outputs.items[0]);
    unit->delivered = source->output;
    unit->is_linked_at_once = invocation_links(&call->invocation);
}

static bool add_jobs(const StandIn *call, Compiled *compiled)
{
    const Layout *layout = &call->layout;
    Graph *graph = &compiled->graph;
    *graph = (Graph){.layout = layout};
    Pipeline pipeline = {.graph = graph};
    UnitSetup setup = {layout, "{}", .use_pins = uses_pins()};
    EACH (source, compiled->sources) {
        const char *folder = layout_in_target(layout, source->target,
                                              str_concat(stand_in_target(layout, source->source), ".dir"));
        Unit *unit = &source->unit;
        unit->target = source->target;
        unit->target_type = "object";
        unit->source = source->source;
        unit->reads = call->options_files;
        if (unit->recipe->request.product != PRODUCT_OBJECT)
            unit->output = path_join(folder, "result");
        // Two sub-makes can each compile util.cu to util.o, so the working folder is part of the module id.
        if (!unit_set_up(&setup, unit, folder, path_join(layout->root, folder)))
            return false;
        source->result = str_or(unit->object, unit->output);
        source->first_edge = graph->edges.count;
        pipeline_add(&pipeline, unit, (StrList){0});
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

static size_t requested_jobs(const Invocation *invocation)
{
    const NvccArg *threads = nvcc_args_find(invocation->args, NVCC_THREADS);
    if (!threads || !*threads->value)
        return 1;
    const size_t count = strtoul(threads->value, NULL, 10);
    return count ? count : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
}

static bool is_under_forced_make(void)
{
    const StrList flags = environment_list("MAKEFLAGS", " ");
    return flags.count && !strpbrk(flags.items[0], "-=") && strchr(flags.items[0], 'B');
}

// The caller knows things that no record does, so its call is taken as an order, unless a PTX edit or a pin
// explains it.
static bool must_preprocess(const Compiled *compiled)
{
    EACH (source, compiled->sources)
        if (!file_exists(source->output))
            return true;
    return is_under_forced_make() || !only_ptx_has_changed(&compiled->graph);
}

bool stand_in_compile(const StandIn *call, Compiled *compiled)
{
    enum { MARGIN_SECONDS = 2 };
    const NvccArgs args = call->invocation.args;
    ExecuteOptions options = {.jobs = requested_jobs(&call->invocation)};
    // Ninja 1.12 reruns a command whose depfile names a file newer than the command's start.
    if (nvcc_args_find(args, NVCC_DEPS) || nvcc_args_find(args, NVCC_USER_DEPS))
        options.ptx_date = time(NULL) - MARGIN_SECONDS;
    if (!add_jobs(call, compiled) || !write_manifests(&call->layout, compiled))
        return false;
    options.is_forced = must_preprocess(compiled);
    if (!execute(&compiled->graph, options))
        return false;
    if (!stand_in_write_deps(call, compiled))
        return false;
    if (invocation_links(&call->invocation))
        return true;
    EACH (source, compiled->sources) {
        Bytes content;
        if (!file_load(source->result, &content) || !file_replace(source->output, content))
            return false;
    }
    return true;
}

bool stand_in_make_ptx(const StandIn *call, Compiled *compiled)
{
    if (!add_jobs(call, compiled))
        return false;
    Graph graph = {.layout = &call->layout};
    EACH (edge, compiled->graph.edges)
        if (edge->rule->step.kind == STEP_FRONTEND && str_ends(edge->outputs.items[0], ".cicc"))
            PUSH(&graph.edges, *edge);
    return execute(&graph, (ExecuteOptions){.jobs = 1});
}

// The first pin or edit of `input`, or NULL.
static const char *find_edit(const Layout *layout, const char *input, const char *target)
{
    StrList folders = pin_folders(&(PinSearch){layout, {0}}, input);
    ADD(&folders, str_format(PINS_FOLDER "/%s/%s", target, stand_in_target(layout, input)));
    const StrList pins = pins_in(folders, NULL);
    if (pins.count && uses_pins())
        return pins.items[0];
    const Units units = manifest_read(layout, target);
    EACH (unit, units) {
        EACH (ptx, unit->ptx) {
            Editable editable;
            const bool is_edited =
                editable_open(layout, ptx->path, false, &editable) && editable_is_edited(&editable);
            store_close(&editable.store);
            if (is_edited)
                return ptx->path;
        }
    }
    return NULL;
}

bool stand_in_check_unsplit(const StandIn *call)
{
    const Layout *layout = &call->layout;
    EACH (input, call->invocation.inputs) {
        if (!is_split(&call->invocation, *input))
            continue;
        const char *output = invocation_output(&call->invocation, *input);
        const char *edited = find_edit(layout, *input, stand_in_target(layout, output));
        if (edited)
            return fail("only the real nvcc can take this call, and it would leave out the PTX edit in %s",
                        edited) ||
                   hint("check the flags, and leave out -run, --keep, -v and --time; CUNINJA_PINS=false "
                        "leaves the pins out");
    }
    return true;
}
