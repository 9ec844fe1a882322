#include "step/step.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "step/depfile.h"
#include "step/kinds.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef bool StepBody(Step *step);

static StepBody *find_body(const char *kind)
{
    static const struct {
        const char *kind;
        StepBody *body;
    } bodies[] = {{"frontend", run_frontend}, {"host", run_host},     {"compile", run_compile},
                  {"guard", run_guard},       {"ptxas", run_ptxas},   {"fatbin", run_fatbin},
                  {"copy", run_copy},         {"sass", run_sass},     {"merge", run_merge},
                  {"embed", run_embed},       {"nvlink", run_nvlink}, {"link", run_link},
                  {"command", run_command}};
    for (size_t i = 0; i < COUNT(bodies); i++)
        if (str_equal(bodies[i].kind, kind))
            return bodies[i].body;
    return NULL;
}

static void set_environment(StrList settings)
{
    EACH (setting, settings) {
        const char *name = str_copy(*setting, strcspn(*setting, "+="));
        const char *value = strchr(*setting, '=') + 1;
        const char *rest = (*setting)[strlen(name)] == '+' ? environment_get(name) : NULL;
        setenv(name, rest ? str_format("%s:%s", value, rest) : value, true);
    }
}

// Two Ninjas would write one log, and take each other's depfiles.
static bool claim_folder(const Step *step)
{
    const char *path = layout_in_state(&step->layout, "ninja.pid");
    const char *own = process_identity(getppid());
    if (!own || str_equal(file_text(path), own) || !str_starts(process_name(getppid()), "ninja"))
        return true;
    const int lock = file_lock(path);
    const char *holder = file_text(path);
    const pid_t pid = holder ? (pid_t)strtol(holder, NULL, 10) : 0;
    const bool taken = pid && pid != getppid() && str_equal(process_identity(pid), holder);
    const bool ok =
        lock >= 0 && (taken ? fail("another Ninja (process %d) is building in this folder", (int)pid) ||
                                  hint("wait for it to end; `cuninja build` waits by itself")
                            : file_write(path, bytes_of(own)));
    close(lock);
    return ok;
}

// Make has no pools, so its heavy steps share a number of locks. The slot is held until the step ends.
static void wait_for_slot(const Step *step)
{
    enum { RETRY_MICROSECONDS = 50000 };
    for (size_t slot = 0; step->slots; slot = (slot + 1) % step->slots) {
        const int lock = open(layout_in_state(&step->layout, str_format("steps/slot%zu", slot)),
                              O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0)
            return;
        close(lock);
        if (slot + 1 == step->slots)
            usleep(RETRY_MICROSECONDS);
    }
}

static const char *changed_since(StrList paths, int64_t time)
{
    EACH (path, paths)
        if (file_info(*path).changed > time)
            return *path;
    return NULL;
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
static bool run_until_settled(Step *step, StepBody *body)
{
    enum { MOST_RUNS = 5 };
    const char *record = layout_record(&step->layout, step->outputs.items[0], ".key");
    const char *changed = NULL;
    for (size_t run = 0; run < MOST_RUNS; run++) {
        file_touch(record);
        const int64_t start = file_info(record).changed;
        remove_leavings(step);
        step->link_folder = NULL;
        const bool ok = body(step);
        remove_leavings(step);
        changed = changed_since(step->inputs, start);
        changed = changed ? changed : changed_since(step->dependencies, start);
        // A user's command may well write to its own inputs.
        if (!ok || !changed || (body == run_command && run))
            return ok;
    }
    return fail("%s keeps changing while it is being read", changed) ||
           hint("build again once it is at rest");
}

bool step_run(Step *step)
{
    StepBody *body = find_body(step->kind);
    const char *output = step->outputs.items[0];
    const char *stamp = layout_record(&step->layout, output, ".stamp");
    if (!body)
        return fail("there is no step \"%s\"", step->kind) || hint("run `cuninja gen`");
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
    if (!step->launcher && body != run_command)
        fcntl(step->record, F_SETFD, 0);
    wait_for_slot(step);
    set_environment(step->environment);
    unlink(stamp);
    const bool ok = run_until_settled(step, body) && depfile_write(step) &&
                    (!step->stamp || file_write(stamp, bytes_of(step->stamp)));
    flock(step->record, LOCK_UN);
    return ok;
}
