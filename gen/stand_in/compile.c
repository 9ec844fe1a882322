#include "stand_in/compile.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/template.h"
#include "edits/editable.h"
#include "stand_in/deps.h"
#include "stand_in/executor.h"
#include "stand_in/stand_in.h"
#include "unit/setup.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *stand_in_target(const Layout *layout, const char *output)
{
    return layout_source_name(layout, layout_path(layout, output));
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
        if (arg->role == NVCC_OTHER ||
            (arg->role >= NVCC_ARCH && arg->role < NVCC_SHARED && arg->role != NVCC_RDC))
            PUSH(&kept, *arg);
    StrList flags = nvcc_args_for_plan(kept);
    ADD(&flags, invocation->relocatable ? "-rdc=true" : NULL);
    return flags;
}

static bool prepare_folder(const Layout *layout)
{
    const char *owner = layout_in_state(layout, STAND_IN_OWNER);
    const int lock = file_lock(layout_in_state(layout, "steps/owner.lock"));
    const bool ok = lock >= 0 &&
                    (file_exists(owner) || file_replace(owner, bytes_of(layout->root_from_build))) &&
                    file_update(layout_in_state(layout, "deps.mk"), bytes_of(template_stand_in_deps)) &&
                    (!str_equal(path_name(layout->build), STATE_FOLDER) ||
                     file_update(layout_in_state(layout, ".gitignore"), bytes_of("*\n")));
    close(lock);
    return ok;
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
    // Another folder's call may have claimed a shared CUNINJA_DIR a moment ago.
    if (!prepare_folder(&call->layout))
        return false;
    call->layout = stand_in_layout();
    if (!prepare_folder(&call->layout) ||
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

static bool add_jobs(const StandIn *call, Compiled *compiled)
{
    const Layout *layout = &call->layout;
    Graph *graph = &compiled->graph;
    *graph = (Graph){.layout = layout};
    Pipeline pipeline = {.graph = graph};
    UnitSetup setup = {layout, "{}", .use_pins = !str_equal(getenv("CUNINJA_PINS"), "false")};
    EACH (source, compiled->sources) {
        const char *folder = layout_in_target(layout, source->target,
                                              str_concat(stand_in_target(layout, source->source), ".dir"));
        Unit *unit = &source->unit;
        unit->target = source->target;
        unit->target_type = "object";
        unit->source = source->source;
        if (unit->recipe->request.product != PRODUCT_OBJECT)
            unit->output = path_join(folder, "result");
        // Two sub-makes can each compile util.cu to util.o, so the working folder is part of the module id.
        if (!unit_set_up(&setup, unit, folder, path_join(layout->root, folder)))
            return false;
        source->result = unit->object ? unit->object : unit->output;
        source->first_edge = graph->edges.count;
        pipeline_add(&pipeline, unit, (StrList){0});
        source->end_edge = graph->edges.count;
    }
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
    const size_t count = threads && *threads->value ? strtoul(threads->value, NULL, 10) : 1;
    return count ? count : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
}

// Ninja 1.12 reruns a command whose depfile names a file newer than the command's start.
static void backdate_ptx(const Compiled *compiled, time_t start)
{
    enum { MARGIN_SECONDS = 2, NANOSECONDS = 1000000000 };
    const struct timespec times[2] = {{0, UTIME_OMIT}, {start - MARGIN_SECONDS, 0}};
    EACH (source, compiled->sources)
        EACH (ptx, source->unit.ptx)
            if (file_info(ptx->path).modified / NANOSECONDS >= start - 1)
                utimensat(AT_FDCWD, ptx->path, times, 0);
}

bool stand_in_compile(const StandIn *call, Compiled *compiled)
{
    const time_t start = time(NULL);
    // After `make clean`, a header that now comes earlier on the search path must be seen, and no time stamp
    // shows that.
    bool cleaned = false;
    EACH (source, compiled->sources)
        cleaned |= !file_exists(source->output);
    if (!add_jobs(call, compiled) || !execute(&compiled->graph, requested_jobs(&call->invocation), cleaned))
        return false;
    if (nvcc_args_find(call->invocation.args, NVCC_DEPS) ||
        nvcc_args_find(call->invocation.args, NVCC_USER_DEPS))
        backdate_ptx(compiled, start);
    if (!stand_in_write_deps(call, compiled))
        return false;
    EACH (source, compiled->sources) {
        Bytes content;
        if (!invocation_links(&call->invocation) &&
            !(file_load(source->result, &content) && file_replace(source->output, content)))
            return false;
    }
    return true;
}

bool stand_in_check_unsplit(const StandIn *call)
{
    const Layout *layout = &call->layout;
    EACH (input, call->invocation.inputs) {
        if (!is_split(&call->invocation, *input))
            continue;
        const char *target = stand_in_target(layout, invocation_output(&call->invocation, *input));
        const char *edited = str_format(PINS_FOLDER "/%s/%s", target, stand_in_target(layout, *input));
        edited = folder_names(edited).count && !str_equal(getenv("CUNINJA_PINS"), "false") ? edited : NULL;
        const Units units = manifest_read(layout, target);
        EACH (unit, units) {
            EACH (ptx, unit->ptx) {
                Editable editable;
                if (editable_open(layout, ptx->path, false, &editable) &&
                    !str_equal(editable.text, editable.state.written))
                    edited = ptx->path;
                store_close(&editable.store);
            }
        }
        if (edited)
            return fail("only the real nvcc can take this call, and it would leave out the PTX edit in %s",
                        edited) ||
                   hint("check the flags and leave out --keep, -v and --time; or drop the edit with `cuninja "
                        "ptx reset` or `unpin`");
    }
    return true;
}
