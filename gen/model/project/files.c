#include "model/project/files.h"

#include "base/file.h"
#include "base/layout.h"
#include "base/path.h"

#include <string.h>

static bool is_pin_folder(const char *path)
{
    if (str_ends(path, PINS_ENDING) && strstr(str_concat("/", path), "/" PINS_FOLDER "/"))
        return true;
    if (!str_starts(path, PINS_FOLDER "/"))
        return false;
    const StrList names = folder_names(path);
    EACH (name, names)
        if (str_starts(*name, "compute_") && str_ends(*name, ".ptx"))
            return true;
    return false;
}

bool folder_is_not_sources(const char *folder)
{
    return str_equal(path_name(folder), STATE_FOLDER) ||
           file_exists(path_join(folder, STATE_FOLDER "/steps")) ||
           file_exists(path_join(folder, "CMakeCache.txt")) || is_pin_folder(folder);
}

Globber project_globber(StrList *watched)
{
    return (Globber){.skip = folder_is_not_sources, .watched = watched};
}
