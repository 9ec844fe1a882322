#include "cli/time_against.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/template.h"
#include "base/terminal.h"
#include "inspect/gpu/helper.h"
#include "workspace/workspace.h"

#include <stdio.h>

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

static bool add_swaps(Options options, const char *wrapper, const char *scratch, Swaps *swaps)
{
    options.query.wrapper = wrapper;
    // A workspace enters its root.
    FOLDER_VISIT(visit, ".");
    Workspace workspace;
    return visit.is_inside && workspace_open(&options.query, true, &workspace) &&
           (wrapper || build_edits(&options, &workspace)) &&
           baseline_add(&workspace.folder.layout, workspace.units, scratch, swaps);
}

static bool find_swaps(const Options *options, const char *scratch, Swaps *swaps)
{
    const StrList folders = workspace_wrapper_folders(&options->query);
    EACH (folder, folders)
        if (!add_swaps(*options, *folder, scratch, swaps))
            return false;
    if (!folders.count && !add_swaps(*options, NULL, scratch, swaps))
        return false;
    return swaps->count || fail("this build has no edit and no pin, so there is nothing to compare") ||
           hint("`cuninja ptx edit --kernel NAME` makes one; without --against, the command is timed as it "
                "is");
}

static void print_json(const Comparison *comparison)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "status", comparison->edited_status);
    cJSON_AddNumberToObject(object, "compiler_status", comparison->compilers_status);
    cJSON_AddBoolToObject(object, "output_differs", comparison->output.line != 0);
    cJSON_AddNumberToObject(object, "runs", (double)comparison->pairs);
    json_set(object, "kernels", comparison_json(comparison->kernels));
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

bool time_against_compiler(const Options *options, const Experiment *experiment)
{
    const char *scratch = folder_make_temporary();
    if (!scratch)
        return false;
    const Helper helper = {.name = "swapper", .source = template_swapper};
    const char *swapper = NULL;
    Swaps swaps = {0};
    Comparison comparison;
    const bool ok = find_swaps(options, scratch, &swaps) &&
                    helper_build(&experiment->recorder->toolchain, &helper, &swapper) &&
                    experiment_compare(experiment, swaps, swapper, scratch, &comparison);
    folder_remove(scratch);
    if (!ok)
        return false;
    if (options->json)
        print_json(&comparison);
    else
        fputs(comparison_table(comparison.kernels, terminal_width()), stdout);
    fflush(stdout);
    tell_of_output(comparison.output);
    return comparison_check_status(experiment, &comparison);
}
