#include "run/warm/warm.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "run/warm/holder.h"
#include "run/warm/protocol.h"
#include "run/warm/servers.h"

#include <stdio.h>

bool warm_is_on(void)
{
    return str_equal(environment_get(WARM_VARIABLE), "1");
}

bool warm_step_is_known(const Layout *layout, const char *output)
{
    const char *path = lease_path(layout, output, "known");
    // Without the mark, the source is merely held later.
    return file_exists(path) || !file_update(path, bytes_of(""));
}

static bool run_cold(const WarmTool *tool)
{
    return launch_cold(tool->launcher, tool->argv, tool->settings);
}

static Outcome compile_warm(Holder *holder, Bytes text)
{
    const WarmTool *tool = holder->tool;
    Lease *lease = &holder->lease;
    const Points points = points_find(text);
    const Point *point =
        points_choose(points, lease->hashes, points_first_changed(points, tool->layout, tool->changed));
    lease->hashes = points_hashes(points);
    if (!list_has(lease->hashes, lease->point_hash))
        holder_drop(holder, "the text before its holding point has changed");
    holder_follow(holder, point, text.size);
    Outcome outcome = {.status = -1};
    if (lease->token) {
        outcome = holder_fork(holder);
        if (outcome.status >= 0)
            holder_log(tool, "warm");
        else if (!outcome.is_stale)
            holder_log(tool, "cold: %s", outcome.reason);
    }
    if (lease->token || !point || !holder_may_start(holder))
        return outcome;
    outcome = holder_start(holder, point, tool->settings);
    if (outcome.reason)
        holder_reject(holder, outcome.reason);
    else
        holder_accept(holder, point);
    return outcome;
}

bool warm_compile(const WarmTool *tool)
{
    Holder holder;
    Bytes text;
    if (!holder_open(tool, &holder) || !file_read(tool->text, &text))
        return run_cold(tool);
    const Outcome outcome = compile_warm(&holder, text);
    holder_save(&holder);
    if (outcome.status < 0)
        return run_cold(tool);
    if (fwrite(outcome.messages.data, 1, outcome.messages.size, stderr) != outcome.messages.size)
        return fail_system("cannot write the messages of %s", tool->name);
    return outcome.status == 0 || fail_quietly();
}

// The preprocessor's messages quote files that it caches, and fit themselves to the terminal. So only a
// silent run counts. NULL for such a one.
static const char *preprocessor_fault(Outcome outcome)
{
    if (outcome.reason)
        return outcome.reason;
    if (outcome.status != 0 || outcome.messages.size)
        return "it prints messages";
    return NULL;
}

// Runs the preprocessor once more to hold it, and keeps the server only if that run made the same files.
static bool hold_preprocessor(Holder *holder, const Point *point, Bytes text)
{
    const WarmTool *tool = holder->tool;
    Bytes depfile;
    if (!file_read(tool->depfile, &depfile) || !holder_may_start(holder))
        return true;
    const StrList settings =
        LIST(str_concat(HOLD_EDITED "=", point->file), str_format(HOLD_FIXED "=%zu", point->fixed));
    const char *fault = preprocessor_fault(holder_start(holder, point, settings));
    if (!fault && file_holds(tool->text, text) && file_holds(tool->depfile, depfile)) {
        holder_accept(holder, point);
        return true;
    }
    holder_reject(holder, str_or(fault, "its output differs from that of a cold run"));
    return file_write(tool->text, text) && file_write(tool->depfile, depfile);
}

static bool preprocess_in_fork(Holder *holder)
{
    if (!holder->lease.token)
        return false;
    const Outcome outcome = holder_fork(holder);
    const char *fault = preprocessor_fault(outcome);
    if (!fault)
        holder_log(holder->tool, "warm");
    else if (!outcome.is_stale)
        holder_log(holder->tool, "cold: %s", fault);
    return !fault;
}

bool warm_preprocess(const WarmTool *tool)
{
    Holder holder;
    Bytes text;
    if (!holder_open(tool, &holder))
        return run_cold(tool);
    if ((!preprocess_in_fork(&holder) && !run_cold(tool)) || !file_load(tool->text, &text))
        return false;
    // It cannot be held past a file that changes, even where the output stays the same.
    const Points all = points_find(text);
    const char *edited = points_first_changed(all, tool->layout, tool->changed);
    const Points points = points_in_file(all, edited);
    const Point *point = points_choose(points, holder.lease.hashes, edited);
    if (!point)
        return true;
    holder.lease.hashes = points_hashes(points);
    holder_follow(&holder, point, text.size);
    const bool ok = holder.lease.token || hold_preprocessor(&holder, point, text);
    holder_save(&holder);
    return ok;
}

bool warm_stop_all(const Layout *layout, size_t *count)
{
    const char *folder = path_join(layout->root, lease_folder(layout));
    const StrList names = folder_names(folder);
    EACH (name, names) {
        const char *path = path_join(folder, *name);
        const Lease lease = lease_read(path);
        const char *socket_path = lease.folder ? lease_socket(layout, path, &lease) : NULL;
        if (socket_path && server_listens(socket_path))
            (*count)++;
        if ((socket_path && !server_stop(socket_path)) || !file_remove(path))
            return false;
    }
    return true;
}
