#include "step/guarded.h"

#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "edits/guard.h"
#include "step/tools.h"
#include "toolchain/names.h"

#include <string.h>

bool guard_leftovers(const Run *run)
{
    const char *usable = NULL;
    EACH (path, run->step.ptx.leftovers)
        if (!guard(&run->layout, *path, (GuardOptions){.has_pin = run->step.ptx.pinned, .is_leftover = true},
                   &usable))
            return false;
    return true;
}

static bool check_edit(const Run *run, const char *path, const char *usable)
{
    const char *compiled = compiled_ptx_path(path);
    const bool needs_check =
        list_has(run->step.ptx.unchecked, path) && !str_equal(file_text(usable), file_text(compiled));
    const char *ptxas = needs_check ? program_on_path("ptxas") : NULL;
    if (!ptxas)
        return true;
    const char *arch = str_concat("-arch=sm", strrchr(path_with_extension(path, ""), '_'));
    const char *draft = layout_draft(run->step.outputs.items[0]);
    // ptxas refuses some sound PTX, such as OptiX's, so the compiler's own must pass for the check to count.
    return process_run(LIST(ptxas, arch, "-c", "-O0", compiled, "-o", draft), NULL, OUTPUT_CAPTURE_BOTH)
               .status ||
           !tool_run_captured(LIST(ptxas, arch, "-c", "-O0", usable, "-o", draft), LIST(usable, path)).status;
}

bool guarded_call(const Run *run, ToolCall *call)
{
    *call = (ToolCall){list_copy(run->step.command), list_copy(run->step.inputs), {0}};
    EACH (path, run->step.ptx.editable) {
        const char *usable = NULL;
        if (!guard(&run->layout, *path, (GuardOptions){.has_pin = run->step.ptx.pinned}, &usable) ||
            !check_edit(run, *path, usable))
            return false;
        EACH (word, call->argv)
            *word = str_replace(*word, *path, usable);
        EACH (input, call->inputs)
            *input = str_equal(*input, *path) ? usable : *input;
        ADD(&call->hidden_and_shown, usable, *path);
    }
    return guard_leftovers(run);
}

bool link_call_paths(Run *run, ToolCall *call)
{
    StrList paths = list_copy(call->inputs);
    ADD(&paths, layout_draft(run->step.outputs.items[0]));
    return link_hard_paths(run, paths, &call->argv, &call->hidden_and_shown);
}
