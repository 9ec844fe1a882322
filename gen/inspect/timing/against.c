#include "inspect/timing/against.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/template.h"
#include "inspect/gpu/helper.h"

static bool build_changes(const AgainstRequest *request, const Workspace *workspace)
{
    BackendRun run = request->build;
    run.targets = request->builds_all ? LIST("all") : (StrList){0};
    run.output = OUTPUT_CAPTURE_BOTH;
    const Units touched = baseline_touched(&workspace->folder.layout, workspace->units);
    EACH (unit, touched)
        list_add_unique(&run.targets, unit->target);
    return !run.targets.count || backend_run(&workspace->folder, run);
}

static bool add_swaps(const AgainstRequest *request, const char *wrapper, const char *scratch, Swaps *swaps)
{
    Query query = request->query;
    query.wrapper = wrapper;
    // A workspace enters its root.
    FOLDER_VISIT(visit, ".");
    Workspace *workspace = NEW(Workspace);
    return visit.is_inside && workspace_open(&query, true, workspace) &&
           (wrapper || build_changes(request, workspace)) &&
           baseline_add(workspace, request->side, scratch, swaps);
}

static bool refuse_unchanged(Side side)
{
    if (side.kind == SIDE_REVISION)
        return fail("no kernel differs from %s, so there is nothing to compare", side.name);
    fail("this build has no edit%s, so there is nothing to compare",
         side.kind == SIDE_PIN ? " beyond its pins" : " and no pin");
    return hint("`cuninja ptx edit --kernel NAME` makes one; for a change of the source, use --against HEAD");
}

static bool find_swaps(const AgainstRequest *request, const char *scratch, Swaps *swaps)
{
    const StrList folders = workspace_wrapper_folders(&request->query);
    EACH (folder, folders)
        if (!add_swaps(request, *folder, scratch, swaps))
            return false;
    if (!folders.count && !add_swaps(request, NULL, scratch, swaps))
        return false;
    return swaps->count || refuse_unchanged(request->side);
}

static bool run_in(const char *scratch, const AgainstRequest *request, const Experiment *experiment,
                   AgainstOutcome *outcome)
{
    const Helper helper = {.name = "swapper", .source = template_swapper};
    SwapPlan plan = {request->side, .folder = scratch};
    return find_swaps(request, scratch, &plan.swaps) &&
           helper_build(&experiment->recorder->toolchain, &helper, &plan.swapper) &&
           experiment_compare(experiment, &plan, &outcome->comparison);
}

bool against_run(const AgainstRequest *request, const Experiment *experiment, AgainstOutcome *outcome)
{
    *outcome = (AgainstOutcome){0};
    const char *scratch = folder_make_temporary();
    if (!scratch)
        return false;
    const bool ok = run_in(scratch, request, experiment, outcome);
    folder_remove(scratch);
    return ok;
}

bool against_check(const AgainstRequest *request, const Experiment *experiment, const AgainstOutcome *outcome)
{
    return comparison_check(experiment, request->side, &outcome->comparison) &&
           (!request->min_speedup ||
            kernels_check_speedup(outcome->comparison.kernels, *request->min_speedup));
}
