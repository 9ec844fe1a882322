// A user's "command" target.
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "step/kinds.h"

// A command may leave an output as it is, but not one that another command line, or another place, has made.
static bool set_foreign_outputs_aside(Run *run)
{
    Tracker *tracker = &run->tracker;
    tracker->found.key = tracker_key(tracker, run->step.command, (StrList){0});
    if (tracker->tries > 1 || !tracker->last.key || str_equal(tracker->last.key, tracker->found.key))
        return true;
    EACH (output, run->step.outputs) {
        const bool is_ours =
            path_below(*output, run->layout.build_from_root) && file_info(*output).is_regular;
        if (is_ours && !file_rename(*output, layout_draft(*output)))
            return false;
    }
    return true;
}

static bool check_written(const Run *run, const char *output)
{
    const char *program = run->step.command.items[0];
    if (file_exists(output))
        return true;
    if (!file_exists(layout_draft(output)))
        return fail("%s did not write its output %s", program, output) ||
               hint("it runs in the description's folder; \"${build}/\" starts a path in the build folder");
    // It may keep a note of its own that the output is made.
    warn("%s did not write its output %s, which stays as an earlier command made it; `cuninja clean` removes "
         "it",
         program, output);
    return file_rename(layout_draft(output), output);
}

static bool run_program(const Step *step)
{
    enum { FIRST_SPECIAL_STATUS = 127 };
    const int status = process_run(step->command, step->user.folder, OUTPUT_INHERIT).status;
    // Unlike a compiler, it may fail without a word. The special ones have their error already.
    if (status && status < FIRST_SPECIAL_STATUS)
        fail("%s %s", step->command.items[0], process_ending(status));
    return !status;
}

bool run_command(Run *run)
{
    const Step *step = &run->step;
    Map targets = {0};
    EACH (output, step->outputs)
        if (file_exists(*output))
            map_put(&targets, *output, path_real(*output));
    if (!set_foreign_outputs_aside(run) || !run_program(step))
        return false;
    EACH (output, step->outputs) {
        if (!check_written(run, *output))
            return false;
        const FileInfo info = file_info(*output);
        // A copy can bring an old date along, and its readers would not run.
        if (info.changed >= run->tracker.start && info.modified < run->tracker.start && !file_touch(*output))
            return false;
        // A link has its target's date, which is not ours to change.
        const char *before = map_get(&targets, *output);
        const bool is_repointed = before && !str_equal(before, path_real(*output));
        if (run->driver == DRIVER_MAKE && is_repointed && info.changed < run->tracker.start)
            warn("%s now leads to an older file, which Make does not notice until the next build: build "
                 "again, or have the command copy the file",
                 *output);
    }
    return true;
}
