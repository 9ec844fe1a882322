#include "cli/time_against.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/template.h"
#include "base/terminal.h"
#include "binary/demangle.h"
#include "cli/workspace.h"
#include "timing/baseline.h"
#include "timing/helper.h"
#include "timing/tables.h"

#include <stdio.h>
#include <stdlib.h>

#define EDITED "edited"
#define COMPILERS "compiler"

enum { STANDARD_PAIRS = 6 };

typedef struct {
    const Options *options;
    const Recorder *recorder;
    StrList command;
    const char *scratch, *swapper;
    Swaps swaps;
    StrList edited; // the symbols in the fatbins that the command holds
} Trial;

static bool build_edits(const Options *options, const Workspace *workspace)
{
    StrList targets = options->operands.count ? (StrList){0} : LIST("all");
    const Units touched = baseline_touched(&workspace->folder.layout, workspace->units);
    EACH (unit, touched)
        list_add_unique(&targets, unit->target);
    BackendRun run = options_backend_run(options, targets);
    run.output = OUTPUT_CAPTURE_BOTH;
    return !targets.count || backend_run(&workspace->folder, run);
}

static bool add_swaps(Trial *trial, const char *stand_in)
{
    Options options = *trial->options;
    options.stand_in = stand_in;
    Workspace workspace;
    return workspace_open(&options, true, &workspace) && (stand_in || build_edits(&options, &workspace)) &&
           baseline_add(&workspace.folder.layout, workspace.units, trial->scratch, &trial->swaps) &&
           folder_enter(workspace.start);
}

static bool prepare(Trial *trial)
{
    const StrList folders = workspace_stand_in_folders(trial->options);
    EACH (folder, folders)
        if (!add_swaps(trial, *folder))
            return false;
    if (!folders.count && !add_swaps(trial, NULL))
        return false;
    if (!trial->swaps.count)
        return fail("no program of this build has an edit or a pin that can be swapped, so there is nothing "
                    "to compare") ||
               hint("`cuninja ptx edit --kernel NAME` makes one; without --against, the command is timed as "
                    "it is");
    for (size_t i = 0; i < trial->swaps.count; i++)
        if (!file_write(str_format("%s/%zu." EDITED, trial->scratch, i), trial->swaps.items[i].edited) ||
            !file_write(str_format("%s/%zu." COMPILERS, trial->scratch, i), trial->swaps.items[i].compilers))
            return false;
    const Helper swapper = {.name = "swapper", .source = template_swapper};
    return helper_build(&trial->recorder->toolchain, &swapper, &trial->swapper);
}

static bool run_side(const Trial *trial, const char *side, TimedRun *run)
{
    const StrList environment =
        LIST(str_concat("LD_AUDIT=", list_join(LIST(trial->swapper, environment_get("LD_AUDIT")), ":")),
             str_concat("CUNINJA_SWAPS=", trial->scratch), str_concat("CUNINJA_SWAP_SIDE=", side));
    if (!recorder_run(trial->recorder, trial->command, environment, OUTPUT_CAPTURE_BOTH, run))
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
    return fail("%s loads none of the edited code: %s", trial->command.items[0], list_join(labels, ", ")) ||
           hint("build and link it again, and name the program that has the edit");
}

// The first run warms the GPU up, and shows which of the edited fatbins the command holds.
static bool try_out(Trial *trial)
{
    TimedRun run;
    if (!run_side(trial, EDITED, &run))
        return false;
    if (!run.recording.swapped.count)
        return refuse_absent(trial);
    for (size_t i = 0; i < trial->swaps.count; i++)
        if (list_has(run.recording.swapped, str_format("%zu", i)))
            list_extend(&trial->edited, trial->swaps.items[i].functions);
    bool launches_edit = false;
    const KernelTimes times = kernel_times(run.recording.launches);
    EACH (time, times) {
        const bool is_edited = list_has(trial->edited, time->name);
        launches_edit = launches_edit || is_edited;
        EACH (swap, trial->swaps)
            if (!is_edited && list_has(swap->functions, time->name))
                warn("the %s that runs is not the edited one of %s", demangle(time->name), swap->label);
    }
    if (!launches_edit)
        warn("%s launches no edited kernel", trial->command.items[0]);
    return true;
}

static bool take_side(const Trial *trial, const char *side, SideRun *result)
{
    TimedRun run;
    if (!run_side(trial, side, &run))
        return false;
    *result = (SideRun){kernel_times_filter(kernel_times(run.recording.launches), trial->options->filter),
                        run.process.output, run.process.status};
    return run.recording.swapped.count || refuse_absent(trial);
}

// Each side goes first as often as the other, which cancels a drift. The edited one is last, so that what the
// command leaves behind is its work.
static bool take_pairs(const Trial *trial, RunPairs *pairs)
{
    const OptionNumber runs = trial->options->runs;
    for (size_t left = runs.is_given ? runs.value : STANDARD_PAIRS; left; left--) {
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

// The first pair in which a run has failed, or else the last.
static const RunPair *telling_pair(RunPairs pairs)
{
    EACH (pair, pairs)
        if (pair->compilers.status || pair->edited.status)
            return pair;
    return &LAST(pairs);
}

static void print_json(RunPairs pairs, KernelComparisons kernels, OutputComparison output)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "status", telling_pair(pairs)->edited.status);
    cJSON_AddNumberToObject(object, "compiler_status", telling_pair(pairs)->compilers.status);
    cJSON_AddBoolToObject(object, "output_differs", output.line != 0);
    cJSON_AddNumberToObject(object, "runs", (double)pairs.count);
    json_set(object, "kernels", comparison_json(kernels));
    fputs(json_pretty(object), stdout);
}

static void tell_of_output(OutputComparison output)
{
    enum { LONGEST_LINE = 200 };
    if (output.line)
        warn("the output differs, first in line %zu:\n  compiler: %s\n  yours:    %s", output.line,
             text_cut(str_or(output.compilers, "(the end)"), LONGEST_LINE),
             text_cut(str_or(output.edited, "(the end)"), LONGEST_LINE));
    else if (output.varying)
        note("the output is the same, but for %zu line%s from run to run", output.varying,
             output.varying == 1 ? " that changes" : "s that change");
    else
        note("the output is the same");
}

static bool conclude(const Trial *trial, RunPairs pairs)
{
    const KernelComparisons kernels = kernels_compare(pairs, trial->edited);
    const OutputComparison output = outputs_compare(pairs);
    if (!kernels.count)
        return fail("no kernel with \"%s\" in its name was launched", trial->options->filter);
    if (trial->options->json)
        print_json(pairs, kernels, output);
    else
        fputs(comparison_table(kernels, terminal_width()), stdout);
    fflush(stdout);
    tell_of_output(output);
    const RunPair *pair = telling_pair(pairs);
    const char *name = trial->command.items[0];
    if (pair->edited.status != pair->compilers.status)
        return fail("the exit status differs: %s %s on your code, and %s on the compiler's", name,
                    process_ending(pair->edited.status), process_ending(pair->compilers.status));
    return !pair->edited.status ||
           fail("%s %s, on the compiler's code too", name, process_ending(pair->edited.status));
}

bool time_against_compiler(const Options *options, const Recorder *recorder, StrList command)
{
    Trial trial = {options, recorder, command, .scratch = folder_make_temporary()};
    if (!trial.scratch)
        return false;
    RunPairs pairs = {0};
    const bool ok = prepare(&trial) && try_out(&trial) && take_pairs(&trial, &pairs);
    folder_remove(trial.scratch);
    return ok && conclude(&trial, pairs);
}
