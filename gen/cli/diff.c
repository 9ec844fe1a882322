// `cuninja diff`.
#include "base/terminal.h"
#include "cli/options.h"
#include "inspect/diff/text.h"

#include <stdio.h>

bool command_diff(const Options *options)
{
    BuildDiff diff;
    FunctionChanges code = {0};
    if (!diff_gather(&options->query, options->operands, &diff))
        return false;
    if (options->query.kernel && !options->json && !diff_code(diff.kernels, options->registers, &code))
        return false;
    if (options->json)
        fputs(json_pretty(diff_json(&diff)), stdout);
    else if (options->markdown)
        fputs(diff_markdown(&diff, code), stdout);
    else
        fputs(diff_text(&diff, code, terminal_width(), terminal_has_colour()), stdout);
    fflush(stdout);
    if (options->check && !kernels_check(diff.kernels))
        return false;
    return !options->exit_code || diff_is_empty(&diff) || fail_quietly();
}
