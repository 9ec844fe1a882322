// Running a command on two sides.
#include "inspect/timing/experiment.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/program.h"
#include "base/template.h"
#include "formats/binary/demangle.h"
#include "inspect/gpu/helper.h"

#include <stdio.h>

#define EDITED "edited"
#define OTHER "other"

enum { STANDARD_PAIRS = 6, MOST_OUTPUT_PAIRS = 12 };
// Under LD_AUDIT, the loader lays out thread-local storage before it has seen the program's libraries, so
// those with initial-exec variables, such as jemalloc, must fit into spare room. That comes out of each
// thread's stack.
enum { FIRST_TLS_ROOM = 8 << 10, TLS_ROOM_FACTOR = 16, MOST_TLS_ROOM = 2 << 20 };

typedef struct {
    const Experiment *experiment;
    const SwapPlan *plan;
    size_t tls_room;
    const char *swapper; // the library that puts either side into the program
    bool is_timed, was_interrupted;
    StrList left_out;
    StrList edited; // the symbols in the fatbins that the command holds
} Trial;

static bool prepare_swaps(Trial *trial)
{
    const Helper helper = {.name = "swapper", .source = template_swapper};
    size_t written = 0;
    for (size_t i = 0; i < trial->plan->swaps.count; i++) {
        const Swap *swap = &trial->plan->swaps.items[i];
        if (swap->why_not)
            continue;
        if (!file_write(str_format("%s/%zu." EDITED, trial->plan->folder, written), swap->yours) ||
            !file_write(str_format("%s/%zu." OTHER, trial->plan->folder, written), swap->other))
            return false;
        written++;
    }
    return helper_build(&trial->experiment->recorder->toolchain, &helper, &trial->swapper);
}

static bool run_swapped(const Trial *trial, const char *side, TimedRun *run)
{
    const char *tunable = str_format("glibc.rtld.optional_static_tls=%zu", trial->tls_room);
    StrList environment =
        LIST(str_concat("LD_AUDIT=", list_join(LIST(trial->swapper, environment_get("LD_AUDIT")), ":")),
             str_concat("GLIBC_TUNABLES=", list_join(LIST(tunable, environment_get("GLIBC_TUNABLES")), ":")),
             str_concat("CUNINJA_SWAPS=", trial->plan->folder), str_concat("CUNINJA_SWAP_SIDE=", side));
    list_extend(&environment, trial->experiment->settings);
    return recorder_run(trial->experiment->recorder, trial->experiment->command, environment,
                        OUTPUT_CAPTURE_BOTH, run);
}

static bool run_side(Trial *trial, const char *side, TimedRun *run)
{
    for (;; trial->tls_room *= TLS_ROOM_FACTOR) {
        if (!run_swapped(trial, side, run))
            return false;
        if (run->was_interrupted || trial->tls_room >= MOST_TLS_ROOM ||
            !bytes_contain(run->output, "cannot allocate memory in static TLS block"))
            break;
    }
    trial->was_interrupted = run->was_interrupted;
    if (run->was_interrupted)
        return timed_run_check_status(run);
    if (!trial->is_timed)
        return timed_run_check_launches(run);
    timed_run_name_left_out(run, &trial->left_out);
    if (timed_run_check_launches(run))
        return true;
    fputs(run->process.output, stderr);
    return run->process.status &&
           hint("that was the run on %s",
                str_equal(side, EDITED) ? "the edited code" : side_title(trial->plan->side));
}

static bool refuse_absent(const Trial *trial)
{
    StrList labels = {0};
    EACH (swap, trial->plan->swaps)
        ADD(&labels, swap->label);
    return fail("%s loads none of the edited code: %s", trial->experiment->command.items[0],
                list_join(labels, ", ")) ||
           hint("build and link it again, and name the program that has the edit");
}

// Such an edit would be in both runs, and pass for no change.
static bool check_unswapped(const Trial *trial, KernelTimes times)
{
    EACH (swap, trial->plan->swaps)
        EACH (time, times)
            if (swap->why_not && (swap->has_unknown_callers || list_has(swap->functions, time->name)))
                return fail("cannot run %s without the edits of %s: %s", demangle(time->name), swap->label,
                            swap->why_not) ||
                       hint("without --against, the command is timed as it is, and against its last run with "
                            "other code");
    return true;
}

static bool check_matched(const Trial *trial, KernelTimes times)
{
    EACH (swap, trial->plan->swaps)
        EACH (time, times)
            if (list_has(swap->unmatched, time->name))
                return fail("the program launches %s, which %s lacks in %s, or has with other parameters",
                            demangle(time->name), side_title(trial->plan->side), swap->label) ||
                       hint("only device code is swapped; to compare whole programs, build and time each");
    return true;
}

static bool check_launches_edit(const Trial *trial, KernelTimes times)
{
    bool launches_edit = false;
    EACH (time, times) {
        const bool is_edited = list_has(trial->edited, time->name);
        launches_edit = launches_edit || is_edited;
        EACH (swap, trial->plan->swaps)
            if (!is_edited && list_has(swap->functions, time->name))
                note("the %s that runs is not the edited one of %s", demangle(time->name), swap->label);
    }
    return launches_edit ||
           fail("%s launches no edited kernel, so there is nothing to compare",
                trial->experiment->command.items[0]) ||
           hint("`cuninja diff %s` lists the changed ones", trial->plan->side.name);
}

static SideRun side_run(const Trial *trial, const TimedRun *run)
{
    return (SideRun){kernel_times_filter(kernel_times(run->recording.launches), trial->experiment->filter),
                     run->output, run->process.status};
}

// The first run warms the GPU up, and shows which of the edited fatbins the command holds.
static bool warm_up(Trial *trial, SideRun *result)
{
    TimedRun run;
    if (!run_side(trial, EDITED, &run))
        return false;
    const KernelTimes times = kernel_times(run.recording.launches);
    if (!check_matched(trial, times) ||
        !check_unswapped(trial, kernel_times_filter(times, trial->experiment->filter)))
        return false;
    if (!run.recording.swapped.count)
        return refuse_absent(trial);
    size_t number = 0;
    EACH (swap, trial->plan->swaps)
        if (!swap->why_not && list_has(run.recording.swapped, str_format("%zu", number++)))
            list_extend(&trial->edited, swap->functions);
    *result = side_run(trial, &run);
    return check_launches_edit(trial, times);
}

static bool take_side(Trial *trial, const char *side, SideRun *result)
{
    TimedRun run;
    if (!run_side(trial, side, &run))
        return false;
    *result = side_run(trial, &run);
    return run.recording.swapped.count || refuse_absent(trial);
}

// Each side goes first as often as the other, which cancels a drift. The edited one is last, so that what the
// command leaves behind is its work.
static bool take_pairs(Trial *trial, RunPairs *pairs)
{
    const size_t runs = trial->experiment->runs;
    for (size_t left = runs ? runs : STANDARD_PAIRS; left; left--) {
        RunPair pair = {0};
        if (left % 2 == 0 && !take_side(trial, EDITED, &pair.yours))
            return false;
        if (!take_side(trial, OTHER, &pair.other))
            return false;
        if (left % 2 == 1 && !take_side(trial, EDITED, &pair.yours))
            return false;
        PUSH(pairs, pair);
    }
    return true;
}

static void compare_pairs(const Trial *trial, RunPairs pairs, Comparison *result)
{
    *result = (Comparison){kernels_compare(pairs, trial->edited), outputs_compare(pairs),
                           .pairs = pairs.count, .left_out = trial->left_out};
    EACH (pair, pairs) {
        result->your_status = pair->yours.status;
        result->other_status = pair->other.status;
        if (result->your_status || result->other_status)
            break;
    }
}

bool experiment_compare(const Experiment *experiment, const SwapPlan *plan, Comparison *result)
{
    Trial trial = {experiment, plan, FIRST_TLS_ROOM, .is_timed = true};
    RunPairs pairs = {0};
    if (!prepare_swaps(&trial) || !warm_up(&trial, &(SideRun){0}) || !take_pairs(&trial, &pairs))
        return false;
    compare_pairs(&trial, pairs, result);
    return result->kernels.count || experiment_refuse_filter(experiment);
}

bool comparison_belies(const Comparison *comparison, Results results)
{
    EACH (row, comparison->kernels)
        if (row->is_edited && !results_are_exact(results, row->kernel.name))
            return false;
    return comparison->output.line && !comparison->output.is_race && !comparison->output.is_time;
}

bool comparison_refuse_output(const Comparison *comparison, Side side)
{
    return fail("the launches that were checked are identical, but line %zu of the output differs from that "
                "with %s",
                comparison->output.line, side_title(side)) ||
           hint("a later launch may differ: `cuninja verify --launches N` checks more");
}

// A line may be steady by chance, so one that looks wrong gets more runs, in which the other side may vary
// too.
static bool needs_more_runs(const Comparison *comparison, Results results)
{
    if (comparison->your_status || comparison->other_status)
        return false;
    if (comparison->output.is_race)
        return comparison->pairs < MOST_OUTPUT_PAIRS && comparison->output.strays < STANDARD_PAIRS;
    return comparison->pairs < STANDARD_PAIRS && comparison_belies(comparison, results);
}

bool experiment_compare_output(const Experiment *experiment, const SwapPlan *plan, Results results,
                               Comparison *result)
{
    Trial trial = {experiment, plan, .tls_room = FIRST_TLS_ROOM};
    RunPairs pairs = {0};
    RunPair pair = {0};
    SideRun first;
    bool ok = prepare_swaps(&trial) && warm_up(&trial, &first);
    while (ok && (!pairs.count || needs_more_runs(result, results))) {
        ok = take_side(&trial, OTHER, &pair.other) && take_side(&trial, EDITED, &pair.yours);
        if (!ok)
            break;
        if (!pairs.count)
            PUSH(&pairs, {pair.other, first});
        PUSH(&pairs, pair);
        compare_pairs(&trial, pairs, result);
    }
    result->was_interrupted = trial.was_interrupted;
    return ok;
}

bool comparison_check(const Experiment *experiment, Side side, const Comparison *comparison)
{
    const char *name = experiment->command.items[0];
    const char *ending = process_ending(comparison->your_status);
    if (comparison->your_status != comparison->other_status)
        return fail("the exit status differs: %s %s on your code, and %s on %s", name, ending,
                    process_ending(comparison->other_status), side_title(side));
    if (comparison->your_status)
        return fail("%s %s, on %s too", name, ending, side_title(side));
    return !comparison->output.is_race ||
           fail("line %zu of the output varies from run to run, but not with %s: a likely race",
                comparison->output.line, side_title(side));
}
