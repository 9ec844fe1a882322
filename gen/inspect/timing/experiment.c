#include "inspect/timing/experiment.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/program.h"
#include "formats/binary/demangle.h"

#include <stdio.h>

#define EDITED "edited"
#define COMPILERS "compiler"

enum { STANDARD_PAIRS = 6 };

bool experiment_measure(const Experiment *experiment, OutputMode mode, Measurement *result)
{
    Launches launches = {0};
    *result = (Measurement){0};
    TimedRun *last = &result->last;
    do {
        if (!recorder_run(experiment->recorder, experiment->command, (StrList){0}, mode, last) ||
            !timed_run_check_launches(last))
            return false;
        EACH (launch, last->recording.launches)
            PUSH(&launches, *launch);
        result->is_partial |= last->recording.untimed || last->recording.ended < last->recording.started;
        list_extend(&result->modules, last->recording.modules);
    } while (++result->runs < experiment->runs && !last->process.status && !last->was_interrupted);
    result->times = kernel_times(launches);
    return true;
}

static bool refuse_filter(const Experiment *experiment)
{
    return fail("no kernel with \"%s\" in its name was launched", experiment->filter);
}

bool experiment_filter(const Experiment *experiment, KernelTimes *times)
{
    *times = kernel_times_filter(*times, experiment->filter);
    return times->count || refuse_filter(experiment);
}

bool experiment_enter_contender(const Experiment *experiment, Contender *contender, const char **output)
{
    Measurement result;
    const bool ok = experiment_measure(experiment, OUTPUT_CAPTURE_BOTH, &result) &&
                    timed_run_check_status(&result.last) && experiment_filter(experiment, &result.times);
    *output = str_or(result.last.process.output, "");
    if (result.last.was_interrupted)
        return fail("the sweep was interrupted");
    if (!ok) {
        const int status = result.last.process.status;
        contender->fault = status ? process_ending(status) : "launched no such kernel";
        return !timed_run_rules_out_others(&result.last);
    }
    // Its sum would lack the launches that are missing, and could win by that.
    if (result.is_partial) {
        fail("%s cannot be ranked without all its launches", experiment->command.items[0]);
        hint("wait for them with cudaDeviceSynchronize(), check its result, and end with exit()");
        contender->fault = "has launches without a time";
        return true;
    }
    contender->times = result.times;
    EACH (time, result.times)
        contender->time += time->median * (double)time->launches / (double)result.runs;
    return true;
}

typedef struct {
    const Experiment *experiment;
    Swaps swaps;
    const char *swapper, *folder;
    StrList edited; // the symbols in the fatbins that the command holds
} Trial;

static bool write_fatbins(const Trial *trial)
{
    size_t written = 0;
    for (size_t i = 0; i < trial->swaps.count; i++) {
        const Swap *swap = &trial->swaps.items[i];
        if (swap->why_not)
            continue;
        if (!file_write(str_format("%s/%zu." EDITED, trial->folder, written), swap->edited) ||
            !file_write(str_format("%s/%zu." COMPILERS, trial->folder, written), swap->compilers))
            return false;
        written++;
    }
    return true;
}

static bool run_side(const Trial *trial, const char *side, TimedRun *run)
{
    const StrList environment =
        LIST(str_concat("LD_AUDIT=", list_join(LIST(trial->swapper, environment_get("LD_AUDIT")), ":")),
             str_concat("CUNINJA_SWAPS=", trial->folder), str_concat("CUNINJA_SWAP_SIDE=", side));
    if (!recorder_run(trial->experiment->recorder, trial->experiment->command, environment,
                      OUTPUT_CAPTURE_BOTH, run))
        return false;
    if (run->was_interrupted)
        return timed_run_check_status(run);
    if (timed_run_check_launches(run))
        return true;
    fputs(run->process.output, stderr);
    return run->process.status &&
           hint("that was the run on the %s code", str_equal(side, EDITED) ? "edited" : "compiler's");
}

static bool refuse_absent(const Trial *trial)
{
    StrList labels = {0};
    EACH (swap, trial->swaps)
        ADD(&labels, swap->label);
    return fail("%s loads none of the edited code: %s", trial->experiment->command.items[0],
                list_join(labels, ", ")) ||
           hint("build and link it again, and name the program that has the edit");
}

// Such an edit would be in both runs, and pass for no change.
static bool check_unswapped(const Trial *trial, KernelTimes times)
{
    EACH (swap, trial->swaps)
        EACH (time, times)
            if (swap->why_not && (swap->has_unknown_callers || list_has(swap->functions, time->name)))
                return fail("cannot run %s without the edits of %s: %s", demangle(time->name), swap->label,
                            swap->why_not) ||
                       hint("without --against, the command is timed as it is, and against its last run with "
                            "other code");
    return true;
}

static bool check_launches_edit(const Trial *trial, KernelTimes times)
{
    bool launches_edit = false;
    EACH (time, times) {
        const bool is_edited = list_has(trial->edited, time->name);
        launches_edit = launches_edit || is_edited;
        EACH (swap, trial->swaps)
            if (!is_edited && list_has(swap->functions, time->name))
                note("the %s that runs is not the edited one of %s", demangle(time->name), swap->label);
    }
    return launches_edit ||
           fail("%s launches no edited kernel, so there is nothing to compare",
                trial->experiment->command.items[0]) ||
           hint("`cuninja ptx status` lists the edited ones");
}

// The first run warms the GPU up, and shows which of the edited fatbins the command holds.
static bool warm_up(Trial *trial)
{
    TimedRun run;
    if (!run_side(trial, EDITED, &run))
        return false;
    const KernelTimes times = kernel_times(run.recording.launches);
    if (!check_unswapped(trial, kernel_times_filter(times, trial->experiment->filter)))
        return false;
    if (!run.recording.swapped.count)
        return refuse_absent(trial);
    size_t number = 0;
    EACH (swap, trial->swaps)
        if (!swap->why_not && list_has(run.recording.swapped, str_format("%zu", number++)))
            list_extend(&trial->edited, swap->functions);
    return check_launches_edit(trial, times);
}

static bool take_side(const Trial *trial, const char *side, SideRun *result)
{
    TimedRun run;
    if (!run_side(trial, side, &run))
        return false;
    *result = (SideRun){kernel_times_filter(kernel_times(run.recording.launches), trial->experiment->filter),
                        run.process.output, run.process.status};
    return run.recording.swapped.count || refuse_absent(trial);
}

// Each side goes first as often as the other, which cancels a drift. The edited one is last, so that what the
// command leaves behind is its work.
static bool take_pairs(const Trial *trial, RunPairs *pairs)
{
    const size_t runs = trial->experiment->runs;
    for (size_t left = runs ? runs : STANDARD_PAIRS; left; left--) {
        RunPair pair = {0};
        if (left % 2 == 0 && !take_side(trial, EDITED, &pair.edited))
            return false;
        if (!take_side(trial, COMPILERS, &pair.compilers))
            return false;
        if (left % 2 == 1 && !take_side(trial, EDITED, &pair.edited))
            return false;
        PUSH(pairs, pair);
    }
    return true;
}

bool experiment_compare(const Experiment *experiment, Swaps swaps, const char *swapper, const char *folder,
                        Comparison *result)
{
    Trial trial = {experiment, swaps, swapper, .folder = folder};
    RunPairs pairs = {0};
    if (!write_fatbins(&trial) || !warm_up(&trial) || !take_pairs(&trial, &pairs))
        return false;
    *result =
        (Comparison){kernels_compare(pairs, trial.edited), outputs_compare(pairs), .pairs = pairs.count};
    EACH (pair, pairs) {
        result->edited_status = pair->edited.status;
        result->compilers_status = pair->compilers.status;
        if (result->edited_status || result->compilers_status)
            break;
    }
    return result->kernels.count || refuse_filter(experiment);
}

bool comparison_check_status(const Experiment *experiment, const Comparison *comparison)
{
    const char *name = experiment->command.items[0];
    const char *ending = process_ending(comparison->edited_status);
    if (comparison->edited_status != comparison->compilers_status)
        return fail("the exit status differs: %s %s on your code, and %s on the compiler's", name, ending,
                    process_ending(comparison->compilers_status));
    return !comparison->edited_status || fail("%s %s, on the compiler's code too", name, ending);
}
