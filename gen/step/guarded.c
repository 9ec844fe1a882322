#include "step/guarded.h"

#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "edits/guard.h"
#include "step/tools.h"
#include "toolchain/names.h"

#include <string.h>

bool guard_leftovers(const Step *step)
{
    const char *usable = NULL;
    EACH (path, step->leftovers)
        if (!guard(&step->layout, *path, (GuardOptions){.has_pin = step->pinned, .is_leftover = true},
                   &usable))
            return false;
    return true;
}

static bool check_edit(const Step *step, const char *path, const char *usable)
{
    const char *compiled = compiled_ptx_path(path);
    const bool needs_check =
        list_has(step->unchecked, path) && !str_equal(file_text(usable), file_text(compiled));
    const char *ptxas = needs_check ? program_on_path("ptxas") : NULL;
    if (!ptxas)
        return true;
    const char *arch = str_concat("-arch=sm", strrchr(path_with_extension(path, ""), '_'));
    const char *draft = layout_draft(step->outputs.items[0]);
    // ptxas refuses some sound PTX, such as OptiX's, so the compiler's own must pass for the check to count.
    return process_run(LIST(ptxas, arch, "-c", "-O0", compiled, "-o", draft), NULL, OUTPUT_CAPTURE_BOTH)
               .status ||
           !tool_run_captured(LIST(ptxas, arch, "-c", "-O0", usable, "-o", draft), LIST(usable, path)).status;
}

bool guarded_call(const Step *step, ToolCall *call)
{
    *call = (ToolCall){list_copy(step->command), list_copy(step->inputs), {0}};
    EACH (path, step->editable) {
        const char *usable = NULL;
        if (!guard(&step->layout, *path, (GuardOptions){.has_pin = step->pinned}, &usable) ||
            !check_edit(step, *path, usable))
            return false;
        EACH (word, call->argv)
            *word = str_replace(*word, *path, usable);
        EACH (input, call->inputs)
            *input = str_equal(*input, *path) ? usable : *input;
        ADD(&call->hidden_and_shown, usable, *path);
    }
    return guard_leftovers(step);
}

bool link_call_paths(Step *step, ToolCall *call)
{
    StrList paths = list_copy(call->inputs);
    ADD(&paths, layout_draft(step->outputs.items[0]));
    return link_hard_paths(step, paths, &call->argv, &call->hidden_and_shown);
}
