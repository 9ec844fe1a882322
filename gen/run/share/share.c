#include "run/share/share.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "formats/depfile.h"
#include "run/share/attempt.h"
#include "run/share/supported.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *(*const attempts[])(Attempt *) = {
    [SHARE_PREPROCESSOR] = attempt_preprocessor,
    [SHARE_FRONT_END] = attempt_front_end,
    [SHARE_HOST_COMPILER] = attempt_host_compiler,
};

static const char *title(const SharedTool *tool)
{
    const char *name = tool->kind == SHARE_PREPROCESSOR ? "preprocessor" : path_name(tool->argv.items[0]);
    return str_format("%s: %s", tool->step->outputs.items[0],
                      tool->kind == SHARE_HOST_COMPILER ? "host compiler" : name);
}

static bool run_cold(const SharedTool *tool)
{
    return launch_cold(tool->launcher, tool->argv, tool->settings);
}

static ProcessResult run_captured(const SharedTool *tool)
{
    return process_run_spec((ProcessSpec){tool->argv, .settings = tool->settings}, OUTPUT_CAPTURE_BOTH);
}

static bool deliver(const Attempt *attempt)
{
    EACH (output, attempt->outputs)
        if (!file_write_pieces(output->path, output->content))
            return false;
    const Bytes messages = attempt->messages;
    return !messages.size || fwrite(messages.data, 1, messages.size, stderr) == messages.size ||
           fail_system("cannot write the compiler's messages");
}

// GCC spells the path of a header by the way in which it first came to its folder.
static StrList files_listed(const char *depfile)
{
    const StrList paths = depfile_parse(depfile).paths;
    StrList files = {0};
    EACH (path, paths)
        ADD(&files, path_real(*path));
    return list_unique(files);
}

static bool is_on_disk(const SharedOutput *output)
{
    const Bytes content = pieces_join(output->content);
    if (!output->is_depfile)
        return file_holds(output->path, content);
    return list_equal(files_listed(str_or(file_text(output->path), "")), files_listed(content.data));
}

// The first that is not what a cold run has just left, or NULL.
static const SharedOutput *first_difference(const Attempt *attempt)
{
    EACH (output, attempt->outputs)
        if (!is_on_disk(output))
            return output;
    return NULL;
}

// cicc is not repeatable on some sources, and then no bytes are the right ones.
static bool cold_runs_differ(const SharedTool *tool, const char *path)
{
    enum { MORE_RUNS = 3 };
    Bytes first;
    for (size_t i = 0; i < MORE_RUNS && tool->kind == SHARE_FRONT_END; i++)
        if (file_read(path, &first) && !run_captured(tool).status && !file_holds(path, first))
            return true;
    return false;
}

static bool check(const Attempt *attempt)
{
    const SharedTool *tool = attempt->tool;
    const ProcessResult cold = run_captured(tool);
    fputs(cold.output, stderr);
    // On a terminal, the shared run's have colours.
    const bool messages_differ = !isatty(STDERR_FILENO) && !bytes_are(attempt->messages, cold.output);
    if (cold.status || messages_differ)
        return fail("%s: the messages above are a cold run's, but the shared run has printed:\n%s",
                    title(tool), attempt->messages.data) ||
               hint("set " SHARE_VARIABLE "=off, and report this");
    const SharedOutput *output = first_difference(attempt);
    if (!output)
        return true;
    if (cold_runs_differ(tool, output->path)) {
        note("%s cannot be checked: two cold runs differ", title(tool));
        return true;
    }
    const char *shared = str_concat(output->path, ".shared");
    const char *unshared = str_concat(output->path, ".cold");
    return file_write_pieces(shared, output->content) && file_rename(output->path, unshared) &&
           (fail("%s: %s differs from %s", title(tool), shared, unshared) ||
            hint("set " SHARE_VARIABLE "=off, and report this"));
}

static void tell(const Attempt *attempt, const char *reason)
{
    enum { KIBIBYTE = 1024 };
    if (reason)
        note("%s runs cold: %s", title(attempt->tool), reason);
    else
        note("%s shares %zu KiB of headers%s", title(attempt->tool), attempt->shared_size / KIBIBYTE,
             attempt->has_started ? ", which it parses for the group" : "");
}

bool share_run(const SharedTool *tool)
{
    const char *mode = str_or(environment_get(SHARE_VARIABLE), "on");
    if (!str_among(mode, "on off check"))
        return fail(SHARE_VARIABLE " is \"%s\"", mode) || hint("it can be on, off or check");
    if (str_equal(mode, "off"))
        return run_cold(tool);
    Attempt attempt = {.tool = tool, .messages = bytes_of("")};
    const char *obstacle = sharing_obstacle(tool);
    if (!obstacle && !shared_build_find(&attempt.build))
        obstacle = "it is part of no build";
    if (!obstacle && tool->lacks_memory) {
        held_stop_all(&attempt.build);
        obstacle = "memory is short";
    }
    const char *reason = obstacle;
    if (!obstacle) {
        attempt.folder = str_format("%s/step-%d", attempt.build.folder, (int)getpid());
        reason = attempts[tool->kind](&attempt);
        folder_remove(attempt.folder);
    }
    if (tool->is_verbose)
        tell(&attempt, reason);
    bool ok = false;
    if (reason)
        ok = run_cold(tool);
    else
        ok = str_equal(mode, "check") ? check(&attempt) : deliver(&attempt);
    if (ok && !obstacle && tool->kind == SHARE_PREPROCESSOR)
        preprocessor_note(&attempt);
    if (attempt.unnoted.count)
        peers_note(&attempt.peers, attempt.unnoted);
    return ok;
}
