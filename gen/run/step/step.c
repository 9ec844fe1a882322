#include "run/step/step.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/program.h"
#include "rules/fresh/failures.h"
#include "rules/fresh/reads.h"
#include "rules/graph/graph.h"
#include "run/step/admission.h"
#include "run/step/generated.h"
#include "run/step/kinds.h"
#include "run/step/tools.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    StepBody *body;
    const char *variables;
} kinds[STEP_KIND_COUNT] = {
    [STEP_FRONTEND] = {run_frontend, COMPILER_VARIABLES},
    [STEP_HOST] = {run_host, COMPILER_VARIABLES},
    [STEP_COMPILE] = {run_compile, COMPILER_VARIABLES},
    [STEP_GUARD] = {run_guard, ""},
    [STEP_PTXAS] = {run_ptxas, ""},
    [STEP_FATBIN] = {run_fatbin, ""},
    [STEP_COPY] = {run_copy, ""},
    [STEP_SASS] = {run_sass, ""},
    [STEP_PARTIAL_LINK] = {run_partial_link, ""},
    [STEP_EMBED] = {run_embed, ""},
    [STEP_NVLINK] = {run_nvlink, ""},
    [STEP_LINK] = {run_link, LINKER_VARIABLES},
    [STEP_COMMAND] = {run_command, ""},
};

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

static bool set_environment(StrList settings)
{
    EACH (setting, settings) {
        const char *name = str_copy(*setting, strcspn(*setting, "+="));
        const char *value = strchr(*setting, '=') + 1;
        if ((*setting)[strlen(name)] == '+' && environment_get(name))
            value = str_format("%s:%s", value, environment_get(name));
        if (!environment_set(name, value))
            return false;
    }
    return true;
}

static bool remove_leavings(Run *run)
{
    if (run->link_folder)
        folder_remove(run->link_folder);
    run->link_folder = NULL;
    EACH (path, run->step.scratch)
        if (!file_remove(*path))
            return false;
    // A user's command has no temporaries, so a file of that name is the user's.
    EACH (path, run->step.outputs)
        if (run->step.kind != STEP_COMMAND && !file_remove(layout_temporary(*path)))
            return false;
    return true;
}

static bool start_try(Run *run)
{
    const Step *step = &run->step;
    Tracker *tracker = &run->tracker;
    if (!tracker_start(tracker))
        return false;
    EACH (output, step->outputs) {
        const bool others_write_it = step->kind == STEP_GUARD || file_info(*output).is_folder;
        tracker_add(tracker, others_write_it ? SEEN_EDITABLE : SEEN_OUTPUT, LIST(*output));
    }
    tracker_add(tracker, SEEN_VARIABLE, list_split(kinds[step->kind].variables, " "));
    tracker_will_read(tracker, step->inputs);
    tracker_will_read(tracker, step->reads);
    run->is_partial = false;
    run->named = list_copy(step->reads);
    if (step->kind != STEP_COMMAND)
        list_extend(&run->named, tracker_will_run(tracker, step->command, step_own_files(step)));
    return remove_leavings(run);
}

// A file saved while the step ran is older than the output, so no date would show it.
static bool run_until_settled(Run *run)
{
    enum { MOST_TRIES = 5 };
    const char *changed = NULL;
    for (size_t tries = 1; tries <= MOST_TRIES; tries++) {
        if (!start_try(run))
            return false;
        const bool ok = kinds[run->step.kind].body(run);
        if (!remove_leavings(run) || !ok)
            return false;
        changed = tracker_finish(&run->tracker);
        // A user's command may well write to its own inputs.
        if (!changed || (run->step.kind == STEP_COMMAND && tries > 1))
            return true;
    }
    return fail("%s keeps changing while it is being read", changed) ||
           hint("build again once nothing writes to it");
}

// Fails while another Ninja is building in the folder: two would write one log, and take each other's
// depfiles.
static bool claim_folder(const Layout *layout, const Backend *backend)
{
    const char *path = layout_in_state(layout, str_concat(backend->name, ".pid"));
    const char *own = process_identity(getppid());
    if (!own || str_equal(file_text(path), own))
        return true;
    if (!str_starts(process_name(getppid()), backend->name))
        return true;
    const int lock = file_lock(path);
    if (lock < 0)
        return false;
    const char *holder = str_or(file_text(path), "");
    const pid_t pid = (pid_t)strtol(holder, NULL, 10);
    const bool is_taken = pid && pid != getppid() && str_equal(process_identity(pid), holder);
    bool ok = false;
    if (is_taken)
        ok = fail("another Ninja (process %d) is building in this folder", (int)pid) ||
             hint("wait for it to end; `cuninja build` waits by itself");
    else
        ok = file_write(path, bytes_of(own));
    close(lock);
    return ok;
}

// An output that came out the same keeps its date. In the future, that would start its readers at each build.
static bool mend_future_dates(const Tracker *tracker)
{
    int64_t now = 0;
    if (!file_system_time(tracker->path, &now))
        return false;
    EACH (path, tracker->found.names[SEEN_OUTPUT])
        if (file_info(*path).modified > now && !file_touch(*path))
            return false;
    return true;
}

// The ledger holds the signature of each file that the command has written, and each link's target.
static bool update_change_markers(Run *run)
{
    if (run->step.kind != STEP_COMMAND)
        return true;
    EACH (output, run->step.outputs) {
        const char *marker = layout_change_marker(&run->layout, *output);
        const char *state =
            hash_list(LIST(hash_file(generated_ledger(&run->layout, *output)), path_real(*output)));
        if (!file_update(marker, bytes_of(state)))
            return false;
        tracker_add(&run->tracker, SEEN_NOTE, LIST(marker));
    }
    return true;
}

static bool run_locked(Run *run)
{
    const Step *step = &run->step;
    const char *output = step->outputs.items[0];
    run->tracker = tracker_open(&run->layout, layout_record(&run->layout, output));
    if (!set_environment(step->environment) || !stamp_revoke(&run->layout, output) ||
        !run_within_memory(run, run_until_settled))
        return false;
    return mend_future_dates(&run->tracker) && update_change_markers(run) &&
           step_conclude(&run->tracker, output, run->backend, run->command);
}

bool step_run(Run *run)
{
    const Step *step = &run->step;
    EACH (path, step->outputs)
        if (!folder_make(path_folder(*path)))
            return false;
    if (run->backend && run->backend->log && !claim_folder(&run->layout, run->backend))
        return false;
    const int lock = file_lock(layout_record(&run->layout, step->outputs.items[0]));
    if (lock < 0)
        return false;
    // The tools inherit the lock, so one that outlives a killed step still keeps the next away from its
    // files. A launcher or a user's command may start a server, which must not.
    const bool may_start_server = step->launcher || step->kind == STEP_COMMAND;
    if (!may_start_server && fcntl(lock, F_SETFD, 0) != 0)
        return fail_system("cannot hand a lock to the tools");
    const bool ok = run_locked(run);
    file_unlock(lock);
    if (!ok)
        failure_tell(&run->tracker);
    return ok;
}
