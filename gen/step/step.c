#include "step/step.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "graph/graph.h"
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

static void remove_leavings(const Run *run)
{
    EACH (path, run->step.scratch)
        unlink(*path);
    EACH (path, run->step.outputs)
        unlink(layout_draft(*path));
    if (run->link_folder)
        folder_remove(run->link_folder);
}

// A file saved while the step ran is older than the output, so nobody else would notice it.
static bool run_until_settled(Run *run)
{
    enum { MOST_RUNS = 5 };
    const char *record = layout_record(&run->layout, run->step.outputs.items[0], ".key");
    const char *changed = NULL;
    for (size_t tries = 0; tries < MOST_RUNS; tries++) {
        file_touch(record);
        const int64_t start = file_info(record).changed;
        remove_leavings(run);
        run->link_folder = NULL;
        const bool ok = bodies[run->step.kind](run);
        remove_leavings(run);
        changed = file_changed_since(run->step.inputs, start);
        changed = changed ? changed : file_changed_since(run->dependencies, start);
        // A user's command may well write to its own inputs.
        if (!ok || !changed || (run->step.kind == STEP_COMMAND && tries))
            return ok;
    }
    return fail("%s keeps changing while it is being read", changed) ||
           hint("build again once it is at rest");
}

bool step_run(Run *run)
{
    const char *output = run->step.outputs.items[0];
    const char *stamp = layout_record(&run->layout, output, ".stamp");
    EACH (path, run->step.outputs)
        if (!folder_make(path_folder(*path)))
            return false;
    if (run->driver == DRIVER_NINJA && !claim_folder(run))
        return false;
    run->record = file_lock(layout_record(&run->layout, output, ".key"));
    if (run->record < 0)
        return false;
    // The tools inherit the lock, so one that outlives a killed step still keeps the next away from its
    // files. A launcher or a user's command may start a server, which must not.
    if (!run->step.launcher && run->step.kind != STEP_COMMAND)
        fcntl(run->record, F_SETFD, 0);
    wait_for_slot(run);
    set_environment(run->step.environment);
    unlink(stamp);
    const bool ok = run_until_settled(run) && depfile_write(run) &&
                    (!run->stamp || file_write(stamp, bytes_of(run->stamp)));
    flock(run->record, LOCK_UN);
    return ok;
}

bool step_read(StrList arguments, Step *step)
{
    StrList words = {0};
    EACH (argument, arguments) {
        const char *path = str_after(*argument, SPILLED_PREFIX);
        if (!path)
            ADD(&words, *argument);
        else if (file_exists(path))
            list_extend(&words, file_lines(path));
        else
            return fail("%s is missing", path) || hint("run `cuninja gen`");
    }
    return step_parse(words, step);
}
