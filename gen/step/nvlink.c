#include "base/diag.h"
#include "binary/archive.h"
#include "binary/fatbin.h"
#include "step/explain.h"
#include "step/kinds.h"
#include "step/tools.h"
#include "step/usage.h"
#include "toolchain/names.h"
#include "toolchain/planner.h"
#include "unit/unit.h"

static const char *describe(const Run *run, const char *label)
{
    const Units units = manifest_read(&run->layout, label);
    return units.count ? str_format("%s (target \"%s\")", unit_label(units.items), units.items->target)
                       : label;
}

// nvlink drops code for other architectures without a word, and cannot read a thin archive.
static bool add_input(const Run *run, const char *path, const char *arch, StrList *files)
{
    LinkInput input;
    if (!link_input_read(path, &input))
        return false;
    EACH (member, input.members) {
        const DeviceCode code = device_code_read(member->content);
        if (arch && code.images.count && !device_code_serves(&code, arch))
            return fail("target \"%s\" is device-linked for %s, but %s has no code for that: it holds %s",
                        run->step.nvlink.target, arch, describe(run, member->label),
                        device_code_describe(&code)) ||
                   hint("build it for %s too, or take that out of the \"archs\" of \"%s\"", arch_number(arch),
                        run->step.nvlink.target);
        ADD(files, input.is_thin && code.images.count ? member->path : NULL);
    }
    ADD(files, input.is_thin ? NULL : path);
    return true;
}

bool run_nvlink(Run *run)
{
    StrList files = {0};
    EACH (input, run->step.inputs)
        if (!add_input(run, *input, argv_value(run->step.command, "--arch"), &files))
            return false;
    const size_t position = list_find(run->step.command, PLAN_INPUTS);
    StrList argv = list_from(run->step.command.items, position);
    list_extend(&argv, files);
    list_extend(&argv, list_tail(run->step.command, position + 1));
    StrList hidden_and_shown = {0};
    EACH (output, run->step.outputs)
        ADD(&files, layout_draft(*output));
    if (!link_hard_paths(run, files, &argv, &hidden_and_shown))
        return false;
    const ProcessResult result = tool_run_captured(argv, hidden_and_shown);
    if (result.status)
        return explain_nvlink(run, result.output);
    return outputs_install(run, argv.items[0]) &&
           (run->step.nvlink.is_whole_nvcc || usage_record_linked(run->step.outputs.items[0]));
}
