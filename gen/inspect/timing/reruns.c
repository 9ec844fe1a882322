#include "inspect/timing/reruns.h"

#include "base/arena.h"
#include "base/file.h"

// With fewer, the other side may well have been steady by chance.
enum { FEWEST_STRAYS = 3 };

static bool compare_in(const char *scratch, const VerifyRequest *request, const Verification *verification,
                       Reruns *reruns)
{
    const ProcessSpec *command = &verification->command;
    const AgainstRequest against = {request->query, request->build, verification->built,
                                    .side = request->side};
    Recorder *recorder = NEW(Recorder);
    SwapPlan plan;
    reruns->experiment = (Experiment){recorder, command->argv, .settings = command->settings};
    if (!against_find_swaps(&against, scratch, &plan) ||
        !tools_find_recorder(&request->query, request->gen.defines, recorder))
        return false;
    note("running %s again on both sides, to compare its output; --once leaves that out",
         command->argv.items[0]);
    FOLDER_VISIT(visit, str_or(command->folder, "."));
    return visit.is_inside &&
           experiment_compare_output(&reruns->experiment, &plan, verification->results, &reruns->comparison);
}

static void judge(Results results, Side side, Reruns *reruns)
{
    const Comparison *comparison = &reruns->comparison;
    // It may be one that cannot run twice.
    if (comparison->other_status)
        reruns->why_not =
            str_format("with %s, the command %s", side_title(side), process_ending(comparison->other_status));
    else if (comparison->your_status || comparison_belies(comparison, results))
        reruns->outcome = OUTCOME_DIFFERS;
    else if (comparison->output.strays >= FEWEST_STRAYS)
        reruns->outcome = OUTCOME_RACE;
}

bool reruns_take(const VerifyRequest *request, const Verification *verification, Reruns *reruns)
{
    *reruns = (Reruns){0};
    const char *scratch = folder_make_temporary();
    if (!scratch)
        return false;
    const bool ok = compare_in(scratch, request, verification, reruns);
    folder_remove(scratch);
    if (reruns->comparison.was_interrupted)
        return false;
    if (ok)
        judge(verification->results, request->side, reruns);
    else
        reruns->why_not = list_split(str_replace(error_as_reason(), ":\n", "\n"), "\n").items[0];
    return true;
}

bool reruns_check(const Reruns *reruns, Side side)
{
    return outcome_passes(reruns->outcome) ||
           (comparison_check(&reruns->experiment, side, &reruns->comparison) &&
            comparison_refuse_output(&reruns->comparison, side));
}
