#include "project/files.h"

#include "base/file.h"
#include "base/layout.h"
#include "base/path.h"

static bool is_pin_folder(const char *path)
{
    if (!str_starts(path, PINS_FOLDER "/"))
        return false;
    const StrList names = folder_names(path);
    EACH (name, names)
        if (str_starts(*name, "compute_") && str_ends(*name, ".ptx"))
            return true;
    return false;
}

static bool is_skipped(const char *folder)
{
    return str_equal(path_name(folder), STATE_FOLDER) ||
           file_exists(path_join(folder, STATE_FOLDER "/steps")) ||
           file_exists(path_join(folder, "CMakeCache.txt")) || is_pin_folder(folder);
}

StrList glob_files(const char *pattern, StrList *watched)
{
    return glob_search(pattern, is_skipped, watched);
}

StrList glob_pins(void)
{
    return glob_search(PINS_FOLDER "/*/*/**/compute_*.ptx", NULL, &(StrList){0});
}
