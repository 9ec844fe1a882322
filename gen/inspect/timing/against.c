#include "inspect/timing/against.h"

#include "base/arena.h"
#include "base/file.h"
#include "formats/binary/demangle.h"

static bool build_changes(const AgainstRequest *request, const Workspace *workspace)
{
    BackendRun run = request->build;
    run.targets = request->built.count ? (StrList){0} : LIST("all");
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

bool against_find_swaps(const AgainstRequest *request, const char *scratch, SwapPlan *plan)
{
    *plan = (SwapPlan){request->side, .folder = scratch};
    Swaps *swaps = &plan->swaps;
    const StrList folders = workspace_wrapper_folders(&request->query);
    EACH (folder, folders)
        if (!add_swaps(request, *folder, scratch, swaps))
            return false;
    if (!folders.count && !add_swaps(request, NULL, scratch, swaps))
        return false;
    return swaps->count || refuse_unchanged(request->side);
}

static bool verify(const AgainstRequest *request, const Experiment *experiment, Verification *verification,
                   AgainstOutcome *outcome)
{
    const VerifyRequest asked = {.query = request->query,
                                 .build = {.targets = request->built},
                                 .command = experiment->command,
                                 .output = OUTPUT_CAPTURE_BOTH,
                                 .is_built = true,
                                 .side = request->side,
                                 .rtol = request->rtol,
                                 .atol = request->atol};
    if (!verify_command(&asked, verification)) {
        outcome->unverified = error_as_reason();
        return true;
    }
    EACH (result, verification->results)
        if (result_outcome(*result) >= OUTCOME_CRASH ||
            kernel_fits_filter(json_string(*result, "symbol"), experiment->filter))
            PUSH(&outcome->results, *result);
    return !verification->was_interrupted || fail("%s was interrupted", experiment->command.items[0]);
}

static bool has_passed(const AgainstOutcome *outcome)
{
    const Comparison *comparison = &outcome->comparison;
    return !comparison->your_status && !comparison->other_status && !comparison->output.is_race &&
           !comparison_belies(comparison, outcome->results);
}

static void join_results(const Verification *verification, AgainstOutcome *outcome)
{
    Map noted = {0};
    EACH (row, outcome->comparison.kernels) {
        if (!row->is_edited)
            continue;
        const Outcome result = results_outcome(outcome->results, row->kernel.name);
        row->result = outcome_names[result];
        if (!has_passed(outcome) || row->whole.verdict == VERDICT_UNPAIRED ||
            !map_add(&noted, row->kernel.name))
            continue;
        const double speedup = row->whole.verdict == VERDICT_NOISE ? 1 : 1 / row->whole.mean;
        if (verification_note_gain(verification, row->kernel.name, speedup))
            outcome->has_gain_for_pin = true;
    }
}

static bool run_in(const char *scratch, const AgainstRequest *request, const Experiment *experiment,
                   AgainstOutcome *outcome)
{
    SwapPlan plan;
    Verification verification = {0};
    if (!against_find_swaps(request, scratch, &plan) || !verify(request, experiment, &verification, outcome))
        return false;
    // Only the verification has a time limit.
    if (results_outcome(outcome->results, NULL) >= OUTCOME_CRASH)
        return true;
    if (!experiment_compare(experiment, &plan, &outcome->comparison))
        return false;
    join_results(&verification, outcome);
    return true;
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

// A gain counts only for code that is known to be right.
static bool check_verified(Side side, const AgainstOutcome *outcome)
{
    StrList names = {0};
    EACH (result, outcome->results)
        if (result_outcome(*result) == OUTCOME_UNCHECKED)
            list_add_unique(&names, json_string(*result, "kernel"));
    EACH (row, outcome->comparison.kernels)
        if (row->is_edited && results_outcome(outcome->results, row->kernel.name) == OUTCOME_UNCHECKED)
            list_add_unique(&names, demangle(row->kernel.name));
    if (names.count)
        return fail("--min-speedup needs verified results, but %s %s not checked", list_join(names, ", "),
                    names.count == 1 ? "was" : "were") ||
               hint("--filter TEXT limits the gate to some kernels");
    return !comparison_belies(&outcome->comparison, outcome->results) ||
           comparison_refuse_output(&outcome->comparison, side);
}

bool against_check(const AgainstRequest *request, const Experiment *experiment, const AgainstOutcome *outcome)
{
    if (results_outcome(outcome->results, NULL) > OUTCOME_UNCHECKED)
        return results_check(outcome->results, request->side);
    return comparison_check(experiment, request->side, &outcome->comparison) &&
           (!request->min_speedup ||
            (kernels_check_speedup(outcome->comparison.kernels, *request->min_speedup) &&
             check_verified(request->side, outcome)));
}
