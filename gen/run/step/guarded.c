#include "run/step/guarded.h"

#include "base/file.h"
#include "base/program.h"
#include "edits/guard/guard.h"
#include "edits/guard/in_use.h"
#include "edits/guard/reach.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/scan.h"
#include "model/toolchain/names.h"
#include "run/step/tools.h"

// The guard may rewrite the file. Its reader then starts from the new text, which must pass in its turn.
static bool pass_guard(Run *run, const char *path, bool is_leftover, const char **usable)
{
    enum { MOST_PASSES = 2 };
    Tracker *tracker = &run->tracker;
    const GuardOptions options = {.has_pin = run->step.ptx.pinned, .is_leftover = is_leftover};
    const bool is_reader = run->step.kind != STEP_GUARD;
    if (!is_leftover)
        tracker_will_read(tracker, LIST(compiled_ptx_path(path)));
    GuardResult result;
    for (size_t pass = 0; pass < MOST_PASSES; pass++) {
        if (is_reader)
            tracker_will_read(tracker, LIST(path));
        if (!guard(&run->layout, path, options, &result))
            return false;
        if (!is_reader || !tracker_saw_change(tracker, path))
            break;
    }
    tracker_add(tracker, SEEN_INPUT, result.pins);
    if (is_reader && !is_leftover) {
        tracker_add(tracker, SEEN_EDITS, LIST(reach_note(path, result.digest)));
        // Mended at once, it is there should the state be lost next.
        tracker_add(tracker, SEEN_NOTE, LIST(store_base_path(path)));
    }
    if (is_reader && file_exists(in_use_path(&run->layout, path)))
        tracker_add(tracker, SEEN_NOTE, LIST(in_use_path(&run->layout, path)));
    *usable = result.usable;
    return true;
}

bool guard_leftovers(Run *run)
{
    const char *usable = NULL;
    EACH (path, run->step.ptx.leftovers)
        if (!pass_guard(run, *path, true, &usable))
            return false;
    return true;
}

// For PTX that no ptxas step reads.
static bool check_edit(const Run *run, const char *path, const char *usable)
{
    const char *compiled = compiled_ptx_path(path);
    const char *text = str_or(file_text(compiled), "");
    const char *target = ptx_target(text);
    if (!target || str_equal(file_text(usable), without_marks(text, MARK_LAMBDA_SOURCE)))
        return true;
    const char *ptxas = program_on_path("ptxas");
    if (!ptxas)
        return true;
    const char *arch = str_concat("-arch=", target);
    const char *temporary = layout_temporary(run->step.outputs.items[0]);
    // ptxas refuses some sound PTX, such as OptiX's, so the compiler's own must pass for the check to count.
    if (process_run(LIST(ptxas, arch, "-c", "-O0", compiled, "-o", temporary), NULL, OUTPUT_CAPTURE_BOTH)
            .status)
        return true;
    return !tool_run_captured(LIST(ptxas, arch, "-c", "-O0", usable, "-o", temporary), LIST(usable, path))
                .status;
}

bool guarded_call(Run *run, ToolCall *call)
{
    const Step *step = &run->step;
    *call = (ToolCall){list_copy(step->command), list_copy(step->inputs), {0}};
    EACH (path, step->ptx.editable) {
        const char *usable = NULL;
        if (!pass_guard(run, *path, false, &usable))
            return false;
        if (list_has(step->ptx.unchecked, *path) && !check_edit(run, *path, usable))
            return false;
        EACH (word, call->argv)
            *word = str_replace(*word, *path, usable);
        EACH (input, call->inputs)
            if (str_equal(*input, *path))
                *input = usable;
        ADD(&call->hidden_and_shown, usable, *path);
    }
    return guard_leftovers(run);
}

bool link_call_paths(Run *run, ToolCall *call)
{
    StrList paths = list_copy(call->inputs);
    ADD(&paths, layout_temporary(run->step.outputs.items[0]));
    return link_hard_paths(run, paths, &call->argv, &call->hidden_and_shown);
}
