#include "base/identity.h"

#include "base/file.h"
#include "base/path.h"
#include "base/program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUILD_ID_VARIABLE "CUNINJA_BUILD_ID"

// Positions in /proc/PID/stat, counted from after the program's name.
typedef enum { FIELD_STATE = 0, FIELD_PARENT = 1, FIELD_START_TIME = 19 } StatField;

static const char *stat_field(pid_t pid, StatField field)
{
    const char *line = file_text(str_format("/proc/%d/stat", (int)pid));
    const char *name_end = line ? strrchr(line, ')') : NULL;
    const StrList fields = list_split(name_end ? name_end + 1 : "", " ");
    return field < fields.count ? fields.items[field] : NULL;
}

const char *process_identity(pid_t pid)
{
    const char *start = stat_field(pid, FIELD_START_TIME);
    const bool is_alive = start && !str_equal(stat_field(pid, FIELD_STATE), "Z");
    return is_alive ? str_format("%d-%s", (int)pid, start) : NULL;
}

bool process_is_stopped(pid_t pid)
{
    return str_equal(stat_field(pid, FIELD_STATE), "T");
}

pid_t process_parent(pid_t pid)
{
    const char *parent = stat_field(pid, FIELD_PARENT);
    return parent ? (pid_t)strtol(parent, NULL, 10) : 0;
}

const char *process_name(pid_t pid)
{
    const char *name = file_text(str_format("/proc/%d/comm", (int)pid));
    return name ? str_trim(name) : "";
}

StrList process_strings(pid_t pid, const char *file)
{
    StrList strings = {0};
    Bytes content;
    if (file_read(str_format("/proc/%d/%s", (int)pid, file), &content))
        for (size_t at = 0; at < content.size; at += strlen(content.data + at) + 1)
            ADD(&strings, content.data + at);
    return strings;
}

pid_t build_driver(void)
{
    for (pid_t pid = getppid(); pid > 1; pid = process_parent(pid))
        if (str_among(process_name(pid), "make gmake ninja ninja-build"))
            return pid;
    return 0;
}

StrList launcher_names(void)
{
    const pid_t driver = build_driver();
    StrList names = {0};
    for (pid_t pid = getppid(); pid > 1 && pid != driver; pid = process_parent(pid)) {
        const char *program = path_real(str_format("/proc/%d/exe", (int)pid));
        ADD(&names, path_name(program));
    }
    return names;
}

const char *build_id(void)
{
    const char *id = environment_get(BUILD_ID_VARIABLE);
    id = id ? id : process_identity(getppid());
    return id ? id : "";
}

static bool is_fixed;

static void set_build_id(pid_t pid, bool replace)
{
    if (is_fixed)
        return;
    const char *id = process_identity(pid);
    setenv(BUILD_ID_VARIABLE, id ? id : "", replace);
}

void build_id_start(void)
{
    set_build_id(getpid(), true);
}

void build_id_join(void)
{
    const pid_t driver = build_driver();
    set_build_id(driver ? driver : getpid(), false);
}

void build_id_fix(const char *id)
{
    is_fixed = setenv(BUILD_ID_VARIABLE, id, true) == 0;
}
