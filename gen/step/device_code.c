#include "base/diag.h"
#include "base/file.h"
#include "base/program.h"
#include "step/guarded.h"
#include "step/kinds.h"
#include "step/tools.h"

bool run_guard(Step *step)
{
    return guarded_call(step, &(ToolCall){0});
}

bool run_fatbin(Step *step)
{
    ToolCall call;
    return guarded_call(step, &call) && link_call_paths(step, &call) &&
           !tool_run_captured(call.argv, call.hidden_and_shown).status &&
           outputs_install(step, call.argv.items[0]);
}

bool run_copy(Step *step)
{
    ToolCall call;
    Bytes content;
    return guarded_call(step, &call) && file_load(call.inputs.items[0], &content) &&
           file_write(layout_draft(step->outputs.items[0]), content) && outputs_install(step, "the copy");
}

bool run_sass(Step *step)
{
    const char *nvdisasm = program_on_path("nvdisasm");
    if (!nvdisasm)
        return fail("cannot find nvdisasm, in the toolkit or on PATH") ||
               hint("it is a package of its own, as is cuobjdump: cuda-nvdisasm and cuda-cuobjdump, from "
                    "conda-forge or NVIDIA");
    ToolCall call = {
        LIST(nvdisasm, "--print-code", "--print-line-info", step->inputs.items[0]), step->inputs, {0}};
    if (!link_call_paths(step, &call))
        return false;
    const ProcessResult result = process_run(call.argv, NULL, OUTPUT_CAPTURE_STDOUT);
    return !result.status && file_write(layout_draft(step->outputs.items[0]), bytes_of(result.output)) &&
           outputs_install(step, nvdisasm);
}
