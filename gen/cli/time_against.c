#include "cli/time_against.h"

#include "base/diag.h"
#include "base/terminal.h"
#include "formats/binary/demangle.h"
#include "inspect/timing/against.h"

#include <stdio.h>

enum { LONGEST_LINE = 200, LONGEST_HEADING = 16 };

static void print_json(Side side, const AgainstOutcome *outcome)
{
    const Comparison *comparison = &outcome->comparison;
    cJSON *object = cJSON_CreateObject();
    json_set_string(object, "against", side.name);
    if (comparison->pairs) {
        cJSON_AddNumberToObject(object, "status", comparison->your_status);
        cJSON_AddNumberToObject(object, "compiler_status", comparison->other_status);
        cJSON_AddBoolToObject(object, "output_differs", comparison->output.line != 0);
    }
    cJSON_AddNumberToObject(object, "runs", (double)comparison->pairs);
    json_set_strings(object, "left_out", comparison->left_out);
    json_set(object, "kernels", comparison_json(comparison->kernels));
    cJSON *results = cJSON_AddArrayToObject(object, "verification");
    EACH (result, outcome->results)
        cJSON_AddItemToArray(results, cJSON_Duplicate(*result, true));
    fputs(json_pretty(object), stdout);
}

static void print_tables(Side side, const AgainstOutcome *outcome)
{
    Results remarkable = {0};
    EACH (result, outcome->results)
        if (result_outcome(*result) != OUTCOME_IDENTICAL)
            PUSH(&remarkable, *result);
    const size_t width = terminal_width();
    if (outcome->comparison.pairs)
        fputs(comparison_table(outcome->comparison.kernels, text_cut(side.name, LONGEST_HEADING), width),
              stdout);
    if (remarkable.count)
        printf("\n%s", results_text(remarkable, side_title(side), width));
}

static void tell_of_counts(Side side, KernelComparisons kernels)
{
    EACH (row, kernels)
        if (row->is_edited && row->other_launches && row->your_launches &&
            row->other_launches != row->your_launches)
            note("%s is launched %zu times with your code, and %zu times with %s%s",
                 text_cut(demangle(row->kernel.name), LONGEST_LINE), row->your_launches, row->other_launches,
                 side_title(side), row->is_total ? "" : "; only the launches that both have are compared");
}

void tell_of_output(Side side, OutputComparison output)
{
    const char *label = str_concat(side.name, ":");
    const int width =
        text_columns(label) > text_columns("yours:") ? (int)text_columns(label) : (int)text_columns("yours:");
    if (output.line)
        warn("the output %s line %zu:\n  %-*s %s\n  %-*s %s",
             output.is_race ? "varies only with your code, in" : "differs, first in", output.line, width,
             label, text_cut(str_or(output.other, "(the end)"), LONGEST_LINE), width,
             "yours:", text_cut(str_or(output.yours, "(the end)"), LONGEST_LINE));
    else if (output.varying && !output.compared)
        note("the printed output varies from run to run, so it was not compared");
    else if (output.varying)
        note("as printed, the output is the same, but for %zu line%s from run to run", output.varying,
             output.varying == 1 ? " that changes" : "s that change");
    else if (output.compared)
        note("as printed, the output is the same");
}

bool time_against(const Options *options, const Experiment *experiment, StrList built)
{
    const Side side = side_named(options->against);
    const AgainstRequest request = {options->query,
                                    options_backend_run(options, (StrList){0}),
                                    built,
                                    side,
                                    option_real(&options->rtol),
                                    option_real(&options->atol),
                                    option_real(&options->min_speedup)};
    AgainstOutcome outcome;
    if (!against_run(&request, experiment, &outcome))
        return false;
    if (options->json)
        print_json(side, &outcome);
    else
        print_tables(side, &outcome);
    fflush(stdout);
    if (outcome.unverified)
        warn("what the kernels write was not checked: %s", outcome.unverified);
    tell_of_counts(side, outcome.comparison.kernels);
    tell_of_output(side, outcome.comparison.output);
    if (outcome.has_gain_for_pin)
        note("`cuninja ptx pin` saves this gain in the pin");
    return against_check(&request, experiment, &outcome);
}
