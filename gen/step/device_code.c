#include "base/diag.h"
#include "base/file.h"
#include "base/program.h"
#include "step/guarded.h"
#include "step/kinds.h"
#include "step/tools.h"

bool run_guard(Run *run)
{
    const char *path = run->step.outputs.items[0];
    const char *before = file_signature(path);
    if (!guarded_call(run, &(ToolCall){0}))
        return false;
    const bool needs_date = run->ptx_date && !str_equal(before, file_signature(path));
    return !needs_date || file_set_date(path, run->ptx_date);
}

bool run_fatbin(Run *run)
{
    ToolCall call;
    return guarded_call(run, &call) && link_call_paths(run, &call) &&
           !tool_run_captured(call.argv, call.hidden_and_shown).status &&
           outputs_install(run, call.argv.items[0]);
}

bool run_copy(Run *run)
{
    ToolCall call;
    Bytes content;
    return guarded_call(run, &call) && file_load(call.inputs.items[0], &content) &&
           file_write(layout_draft(run->step.outputs.items[0]), content) && outputs_install(run, "the copy");
}

bool run_sass(Run *run)
{
    const char *nvdisasm = program_on_path("nvdisasm");
    if (!nvdisasm)
        return fail("cannot find nvdisasm, in the toolkit or on PATH") ||
               hint("it is a package of its own, as is cuobjdump: cuda-nvdisasm and cuda-cuobjdump, from "
                    "conda-forge or NVIDIA");
    ToolCall call = {LIST(nvdisasm, "--print-code", "--print-line-info", run->step.inputs.items[0]),
                     run->step.inputs,
                     {0}};
    if (!link_call_paths(run, &call))
        return false;
    const ProcessResult result = process_run(call.argv, NULL, OUTPUT_CAPTURE_STDOUT);
    return !result.status && file_write(layout_draft(run->step.outputs.items[0]), bytes_of(result.output)) &&
           outputs_install(run, nvdisasm);
}
