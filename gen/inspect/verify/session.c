#include "inspect/verify/session.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/kernel_name.h"
#include "inspect/gpu/cupti.h"
#include "inspect/gpu/helper.h"
#include "inspect/gpu/jit.h"
#include "inspect/replay/gpu.h"
#include "inspect/replay/own_kernels.h"
#include "inspect/verify/jitter.h"
#include "ship/test/runner.h"
#include "workspace/building.h"
#include "workspace/tools.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCRATCH_PREFIX "scratch."

const char *captures_folder(const Workspace *workspace)
{
    return path_join(workspace->folder.layout.root, layout_in_state(&workspace->folder.layout, "captures"));
}

bool captures_folder_make(const Workspace *workspace)
{
    return file_update(path_join(captures_folder(workspace), ".gitignore"), bytes_of("*\n"));
}

// On the build folder's disk, since captures are large, and so that one can be kept by a rename.
static bool make_scratch(Session *session)
{
    const char *folder = captures_folder(session->workspaces.items[0]);
    const StrList names = folder_names(folder);
    EACH (name, names) {
        const char *owner = str_after(*name, SCRATCH_PREFIX);
        if (owner && kill((pid_t)strtol(owner, NULL, 10), 0) != 0 && errno == ESRCH)
            folder_remove(path_join(folder, *name));
    }
    session->scratch = str_format("%s/" SCRATCH_PREFIX "%d", folder, (int)getpid());
    folder_remove(session->scratch);
    return captures_folder_make(session->workspaces.items[0]) && folder_make(session->scratch);
}

static bool add_workspace(Session *session, const char *wrapper)
{
    Query query = session->request->query;
    query.wrapper = wrapper;
    PUSH(&session->workspaces, NEW(Workspace));
    FOLDER_VISIT(visit, ".");
    return visit.is_inside && workspace_open(&query, true, LAST(session->workspaces));
}

static bool apply_settings(GenRequest gen)
{
    BuildFolder folder;
    FOLDER_VISIT(visit, ".");
    return (!gen.defines.count && !gen.undefines.count && !gen.backend) ||
           (visit.is_inside && building_prepare(gen, &folder));
}

bool session_open(Session *session, const VerifyRequest *request)
{
    *session = (Session){request, .start = path_cwd(), .command = {.argv = request->command}};
    const StrList wrappers = request->program ? (StrList){0} : workspace_wrapper_folders(&request->query);
    if (!wrappers.count && !apply_settings(request->gen))
        return false;
    EACH (wrapper, wrappers)
        if (!add_workspace(session, *wrapper))
            return false;
    return (wrappers.count || add_workspace(session, NULL)) && make_scratch(session);
}

void session_close(const Session *session)
{
    if (session->scratch)
        folder_remove(session->scratch);
}

static bool find_cupti(Session *session)
{
    const char *cache = timing_cache_folder();
    BuildFolder folder;
    Toolchain toolchain;
    Cupti cupti;
    if (!cache ||
        !tools_find(&session->request->query, session->request->gen.defines, cache, &folder, &toolchain) ||
        !cupti_find(&toolchain, &cupti))
        return false;
    session->cupti = cupti.library;
    return true;
}

static bool is_script_test(const Layout *layout, const char *name)
{
    const BuiltTargets targets = products_read(layout);
    EACH (target, targets)
        if (str_equal(target->name, name))
            return str_equal(target->type, "test");
    return false;
}

static ProcessSpec command_of(const Session *session, const Layout *layout, const BuiltTarget *target)
{
    if (str_equal(target->type, "test"))
        return test_process(layout, target);
    const char *path = path_local(session->start, path_join(layout->root, target->output));
    return (ProcessSpec){.argv = LIST(*path == '/' ? path : str_concat("./", path))};
}

static bool choose_program(Session *session, const Layout *layout, BackendRun *build)
{
    const char *name = session->request->program;
    BuiltTargets programs = {0};
    if (!building_choose(layout, is_script_test(layout, name) ? WANT_TEST : WANT_PROGRAM, LIST(name),
                         &programs))
        return hint("any other command goes after --");
    if (programs.count > 1)
        return fail("\"%s\" matches %zu programs", name, programs.count) ||
               hint("name one, such as \"%s\"", programs.items[0].name);
    session->command = command_of(session, layout, programs.items);
    list_extend(&session->command.argv, session->request->command);
    build->targets = building_needs(programs);
    return true;
}

static bool build(Session *session, const Workspace *workspace)
{
    const Layout *layout = &workspace->folder.layout;
    BackendRun run = session->request->build;
    run.output = OUTPUT_TO_STDERR;
    if (session->request->program && !choose_program(session, layout, &run))
        return false;
    session->built = run.targets;
    EACH (unit, workspace->units)
        if (unit_proposals(layout, unit).count) {
            note("no build accepts the proposal in %s, so the launches are those of the program as it was "
                 "last built",
                 unit_label(unit));
            return true;
        }
    return !workspace->folder.description || session->request->is_built ||
           building_run(&workspace->folder, run);
}

// The code of another program cannot be in this one.
static Units units_in_reach(const Session *session, const Workspace *workspace)
{
    const StrList needs = session->built;
    const char *target = session->request->query.target;
    Units units = {0};
    EACH (unit, workspace->units) {
        const bool is_program = str_equal(unit->target_type, "executable");
        if (target ? str_equal(unit->target, target) || (unit->relocatable && !is_program)
                   : !needs.count || !is_program || list_has(needs, unit->target))
            PUSH(&units, *unit);
    }
    return units;
}

static bool refuse_name(const Session *session, const PairSearch *search)
{
    const char *name = session->request->query.kernel;
    StrList names = {0};
    EACH (symbol, search->known)
        list_add_unique(&names, plain_name(*symbol));
    fail("no kernel of this build is called \"%s\"", name);
    if (search->unfit.count)
        hint("%s has no machine code for this GPU, sm_%u", search->unfit.items[0], session->gpu);
    return hint_nearest(names, name);
}

bool session_build(Session *session, KernelChoice choice, PairSearch *search)
{
    const VerifyRequest *request = session->request;
    *search = (PairSearch){0};
    if ((!request->program && !jit_keep_edits(&request->query, request->command)) || !find_cupti(session) ||
        !gpu_probe(&session->gpu))
        return false;
    EACH (workspace, session->workspaces) {
        FOLDER_VISIT(visit, (*workspace)->folder.layout.root);
        if (!visit.is_inside || !build(session, *workspace))
            return false;
        const ImageScope scope = {*workspace, units_in_reach(session, *workspace), session->gpu,
                                  session->scratch};
        if (!kernel_pairs_find(&scope, (PairQuery){request->side, choice, request->query.kernel}, search))
            return false;
    }
    return !request->query.kernel || names_match(search->known, request->query.kernel) != MATCH_NONE ||
           refuse_name(session, search);
}

// The program's value would hide a change of the initial one.
static bool choose_variables(const KernelPair *pair, const Capture *capture, StrList unchanged,
                             ReplayLaunch *launch)
{
    for (CodeVersion version = 0; version < VERSION_COUNT; version++)
        EACH (variable, pair->code[version].variables) {
            const KernelVariable *twin = variables_find(pair->code[!version].variables, variable->name);
            const size_t index = list_find(capture->variables, variable->name);
            ADD(&launch->needed_variables[version], variable->name);
            if (index == capture->variables.count) {
                list_add_unique(&launch->new_variables, variable->name);
                continue;
            }
            const Bytes value = capture_region_bytes(capture, index);
            if (value.size != variable->size)
                return fail("its variable %s had another size in the saved launch", demangle(variable->name));
            if (list_has(unchanged, variable->name) && variable->initial.size &&
                !variable_has_initial_value(variable, value))
                list_add_unique(&launch->own_variables, variable->name);
            if (!twin || str_equal(twin->declaration, variable->declaration))
                continue;
            if (!list_has(unchanged, variable->name) && !variable_has_initial_value(variable, value) &&
                !variable_has_initial_value(twin, value))
                return fail(
                    "the initial value of %s differs between the sides, and the program has changed it",
                    demangle(variable->name));
            list_add_unique(&launch->own_variables, variable->name);
        }
    return true;
}

static void choose_buffers(const Session *session, const KernelPair *pair, const Capture *capture,
                           ReplayLaunch *launch)
{
    const KernelStores stores = kernel_stores(pair->code[VERSION_OTHER].reached);
    launch->buffers = buffers_of(capture, &stores, session->request->types);
    for (size_t i = 0; i < launch->new_variables.count; i++) {
        const char *name = launch->new_variables.items[i];
        const KernelVariable *own = variables_find(pair->code[VERSION_YOURS].variables, name);
        const size_t size = (own ? own : variables_find(pair->code[VERSION_OTHER].variables, name))->size;
        PUSH(&launch->buffers, variable_buffer(name, size, &stores, session->request->types));
        LAST(launch->buffers).region = capture->regions.count + i;
    }
}

void session_check_types(const Session *session, const ReplayJob *job)
{
    Map labels = {0};
    EACH (launch, job->launches)
        EACH (view, launch->buffers) {
            map_add(&labels, view->label);
            map_add(&labels, str_copy(view->label, strcspn(view->label, "[")));
        }
    EACH (named, session->request->types)
        if (named->buffer && job->launches.count && !map_get(&labels, named->buffer))
            warn("--type names %s, but no launch has such a buffer", named->buffer);
}

static bool check_fit(const Session *session, const KernelPair *pair, const Capture *capture)
{
    StrList sizes = {0};
    EACH (parameter, capture->parameters)
        ADD(&sizes, str_format("%zu", parameter->size));
    if (!parameters_agree(sizes, pair->code[VERSION_YOURS].parameters))
        return fail("the saved launch has other parameters than the kernel has now");
    return capture->launch.arch == session->gpu ||
           fail("it ran on an sm_%u, and the first GPU is an sm_%u; CUDA_VISIBLE_DEVICES chooses one",
                capture->launch.arch, session->gpu);
}

static bool start_job(const Session *session, const KernelPair *pair, ReplayJob *job)
{
    const VerifyRequest *request = session->request;
    const PtxasCall *ptxas = pair->code[VERSION_YOURS].images.items[0]->made.ptxas;
    job->timeout = request->timeout ? request->timeout : DEFAULT_TIMEOUT;
    job->is_timeout_set = request->timeout;
    job->other = side_title(request->side);
    return own_kernels_build(ptxas->command.items[0], session->gpu, path_folder(session->scratch),
                             &job->own_kernels);
}

// It only adds evidence, so code that ptxas refuses, as for a GPU that cannot sleep, is no error.
static void add_jittered(const KernelPair *pair, ReplayLaunch launch, ReplayJob *job)
{
    if (!barriers_differ(&pair->code[VERSION_OTHER], &pair->code[VERSION_YOURS]))
        return;
    for (CodeVersion version = 0; version < VERSION_COUNT; version++) {
        const KernelCode *code = &pair->code[version];
        if (!images_executable(&pair->scope, code->images, kernel_with_jitter(code), &launch.cubins[version]))
            return;
    }
    launch.is_jittered = true;
    PUSH(&job->launches, launch);
}

bool session_add_launch(const Session *session, const KernelPair *pair, const char *path, StrList unchanged,
                        ReplayJob *job)
{
    const VerifyRequest *request = session->request;
    ReplayLaunch launch = {path, .tolerance = {pair->pins.tolerance.rtol, pair->pins.tolerance.atol}};
    Capture capture;
    if (pair->why_not)
        return fail("%s", pair->why_not);
    if (request->rtol)
        launch.tolerance.rtol = *request->rtol;
    if (request->atol)
        launch.tolerance.atol = *request->atol;
    if (!capture_open(path, &capture))
        return false;
    bool ok = check_fit(session, pair, &capture) && choose_variables(pair, &capture, unchanged, &launch) &&
              start_job(session, pair, job);
    for (CodeVersion version = 0; ok && version < VERSION_COUNT; version++)
        ok = images_executable(&pair->scope, pair->code[version].images, NULL, &launch.cubins[version]);
    if (ok) {
        choose_buffers(session, pair, &capture, &launch);
        PUSH(&job->launches, launch);
        add_jittered(pair, launch, job);
    }
    capture_close(&capture);
    return ok;
}

bool pair_note_gain(const KernelPair *pair, Side side, Results results, double speedup)
{
    const Layout *layout = &pair->scope.workspace->folder.layout;
    const char *gpu = NULL;
    EACH (result, results)
        if (str_equal(json_string(*result, "symbol"), pair->symbol))
            gpu = json_string(*result, "gpu");
    FOLDER_VISIT(visit, layout->root);
    if (!visit.is_inside || side.kind != SIDE_COMPILER ||
        !outcome_passes(results_outcome(results, pair->symbol)))
        return false;
    kernel_pins_note_gain(layout, &pair->pins, speedup, gpu);
    return pair->pins.is_pinned;
}
