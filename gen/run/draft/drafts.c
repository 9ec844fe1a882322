#include "run/draft/drafts.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/program.h"
#include "base/subprocess.h"
#include "edits/guard/guard.h"
#include "rules/fresh/disk.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// A line of the log is one of these, and an absolute path.
#define EDITABLE "editable "
#define OUTPUT "output "

// The variable's words.
enum { WORD_PATH, WORD_PROCESS, WORD_TIME, WORD_COUNT };

static const char *log_path(int log)
{
    return str_format("/proc/%d/fd/%d", (int)getpid(), log);
}

static StrList logged(int log, const char *kind)
{
    const StrList lines = file_lines(log_path(log));
    StrList paths = {0};
    EACH (line, lines)
        ADD(&paths, str_after(*line, kind));
    return list_unique(paths);
}

int draft_log_open(void)
{
    const int log = memfd_create("cuninja-drafts", MFD_CLOEXEC);
    if (log < 0)
        fail_system("cannot make room for a list of drafts");
    return log;
}

bool drafts_allow(int log)
{
    const char *value = str_format("%s %s %" PRId64, log_path(log), str_or(process_identity(getpid()), ""),
                                   milliseconds_now());
    return environment_set(DRAFT_LOG_VARIABLE, value);
}

void drafts_forbid(void)
{
    unsetenv(DRAFT_LOG_VARIABLE);
}

bool drafts_are_allowed(void)
{
    return environment_get(DRAFT_LOG_VARIABLE);
}

size_t drafts_pending(int log)
{
    return file_info(log_path(log)).size;
}

StrList drafts_files(int log)
{
    const StrList all = logged(log, EDITABLE);
    StrList files = {0};
    EACH (editable, all)
        if (file_exists(guard_draft_path(*editable)))
            ADD(&files, *editable);
    return files;
}

bool drafts_expire(int log)
{
    enum { LONG_AGO = 24 * 60 * 60 };
    const StrList outputs = logged(log, OUTPUT);
    EACH (output, outputs)
        if (file_exists(*output) && !file_set_date(*output, LONG_AGO))
            return false;
    return true;
}

StrList drafts_settle(int log)
{
    StrList functions = {0};
    const StrList files = logged(log, EDITABLE);
    EACH (editable, files) {
        ADD(&functions, file_text(draft_verdict_path(*editable)));
        (void)file_remove(draft_verdict_path(*editable));
    }
    (void)file_write(log_path(log), bytes_of(""));
    return list_unique(functions);
}

const char *drafts_verdict(StrList differing)
{
    if (!differing.count)
        return "the whole compile gives the same code as the draft";
    return str_format("the whole compile differs from the draft in %s, and takes its place",
                      list_join(differing, ", "));
}

bool draft_mode(DraftMode *mode)
{
    const char *value = str_or(environment_get("CUNINJA_DRAFT"), "on");
    if (!str_among(value, "on off always"))
        return fail("CUNINJA_DRAFT is \"%s\"", value) || hint("it can be on, off or always");
    *mode = str_equal(value, "always") ? DRAFTS_ALWAYS : DRAFTS_WHERE_THEY_PAY;
    if (str_equal(value, "off") || !drafts_are_allowed())
        *mode = DRAFTS_OFF;
    return true;
}

const char *draft_verdict_path(const char *editable)
{
    return path_with_extension(editable, ".differs");
}

bool draft_log_add(const char *editable, const char *callers_output)
{
    const StrList words = environment_list(DRAFT_LOG_VARIABLE, " ");
    if (words.count != WORD_COUNT)
        return false;
    const char *process = words.items[WORD_PROCESS];
    if (!str_equal(process_identity((pid_t)strtol(process, NULL, 10)), process))
        return false;
    const char *lines = str_format(EDITABLE "%s\n", path_real(editable));
    if (callers_output)
        lines = str_format("%s" OUTPUT "%s\n", lines, path_real(callers_output));
    const int log = open(words.items[WORD_PATH], O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log < 0)
        return false;
    const bool is_written = write(log, lines, strlen(lines)) == (ssize_t)strlen(lines);
    return close(log) == 0 && is_written;
}
