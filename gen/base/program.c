#include "base/program.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The name stays as it is, since a compiler may act on it; so do the folders unless ".." needs them resolved.
static const char *runnable(const char *path)
{
    if (!file_info(path).is_regular || access(path, X_OK) != 0)
        return NULL;
    if (strstr(path, ".."))
        return path_join(path_real(path_folder(path)), path_name(path));
    return path_join(path_cwd(), path);
}

const char *program_find(const char *name, const char *search)
{
    if (strchr(name, '/'))
        return runnable(name);
    const StrList folders = list_split(str_or(search, ""), ":");
    EACH (folder, folders) {
        const char *found = runnable(str_format("%s/%s", *folder, name));
        if (found)
            return found;
    }
    return NULL;
}

const char *program_on_path(const char *name)
{
    if (!name)
        return NULL;
    return program_find(name, environment_get("PATH"));
}

const char *program_self(void)
{
    return path_real("/proc/self/exe");
}

const char *environment_get(const char *name)
{
    const char *value = getenv(name);
    if (value && *value)
        return str_duplicate(value);
    return NULL;
}

StrList environment_list(const char *name, const char *separators)
{
    return list_split(str_or(environment_get(name), ""), separators);
}

bool environment_set(const char *name, const char *value)
{
    return setenv(name, value, true) == 0 || fail_system("cannot set %s", name);
}
