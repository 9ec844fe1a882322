#include "step/step.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "step/depfile.h"
#include "step/kinds.h"
#include "step/locks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static StepBody *const bodies[STEP_KIND_COUNT] = {
    [STEP_FRONTEND] = run_frontend, [STEP_HOST] = run_host,     [STEP_COMPILE] = run_compile,
    [STEP_GUARD] = run_guard,       [STEP_PTXAS] = run_ptxas,   [STEP_FATBIN] = run_fatbin,
    [STEP_COPY] = run_copy,         [STEP_SASS] = run_sass,     [STEP_MERGE] = run_merge,
    [STEP_EMBED] = run_embed,       [STEP_NVLINK] = run_nvlink, [STEP_LINK] = run_link,
    [STEP_COMMAND] = run_command};

static void set_environment(StrList settings)
{
    EACH (setting, settings) {
        const char *name = str_copy(*setting, strcspn(*setting, "+="));
        const char *value = strchr(*setting, '=') + 1;
        const char *rest = (*setting)[strlen(name)] == '+' ? environment_get(name) : NULL;
        setenv(name, rest ? str_format("%s:%s", value, rest) : value, true);
    }
}

static void remove_leavings(const Step *step)
{
    EACH (path, step->scratch)
        unlink(*path);
    EACH (path, step->outputs)
        unlink(layout_draft(*path));
    if (step->link_folder)
        folder_remove(step->link_folder);
}

// A file saved while the step ran is older than the output, so nobody else would notice it.
static bool run_until_settled(Step *step)
{
    enum { MOST_RUNS = 5 };
    const char *record = layout_record(&step->layout, step->outputs.items[0], ".key");
    const char *changed = NULL;
    for (size_t run = 0; run < MOST_RUNS; run++) {
        file_touch(record);
        const int64_t start = file_info(record).changed;
        remove_leavings(step);
        step->link_folder = NULL;
        const bool ok = bodies[step->kind](step);
        remove_leavings(step);
        changed = file_changed_since(step->inputs, start);
        changed = changed ? changed : file_changed_since(step->dependencies, start);
        // A user's command may well write to its own inputs.
        if (!ok || !changed || (step->kind == STEP_COMMAND && run))
            return ok;
    }
    return fail("%s keeps changing while it is being read", changed) ||
           hint("build again once it is at rest");
}

bool step_run(Step *step)
{
    const char *output = step->outputs.items[0];
    const char *stamp = layout_record(&step->layout, output, ".stamp");
    EACH (path, step->outputs)
        if (!folder_make(path_folder(*path)))
            return false;
    if (step->driver == DRIVER_NINJA && !claim_folder(step))
        return false;
    step->record = file_lock(layout_record(&step->layout, output, ".key"));
    if (step->record < 0)
        return false;
    // The tools inherit the lock, so one that outlives a killed step still keeps the next away from its
    // files. A launcher or a user's command may start a server, which must not.
    if (!step->launcher && step->kind != STEP_COMMAND)
        fcntl(step->record, F_SETFD, 0);
    wait_for_slot(step);
    set_environment(step->environment);
    unlink(stamp);
    const bool ok = run_until_settled(step) && depfile_write(step) &&
                    (!step->stamp || file_write(stamp, bytes_of(step->stamp)));
    flock(step->record, LOCK_UN);
    return ok;
}
