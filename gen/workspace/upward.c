// What a command means when it is given in a sub-folder of its project.
#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/search.h"
#include "base/file.h"
#include "base/path.h"
#include "workspace/query.h"

#include <sys/stat.h>

// Some commands also find the nvcc wrapper's folders below and beside the working folder.
static bool wrapper_is_near(void)
{
    if (file_exists(wrapper_layout().build) && !build_folder_exists("."))
        return true;
    Found found = {0};
    const StrList tops = search_tops(path_cwd());
    EACH (top, tops)
        search_below(*top, &found);
    return found.folders.count;
}

// Anybody may put a description into a folder such as /tmp, and a description runs commands.
static bool is_open_to_all(const char *folder)
{
    struct stat status;
    return stat(folder, &status) != 0 || (status.st_mode & S_ISVTX);
}

// The nearest folder that decides, from the working folder; NULL if there is none, or it is the nvcc
// wrapper's.
static const char *nearest_home(const Query *query)
{
    for (const char *folder = ".";; folder = path_join(folder, "..")) {
        if (file_exists(path_join(folder, DEFAULT_DESCRIPTION)))
            return folder;
        const bool has_build =
            build_folder_exists(folder) || build_folder_exists(path_join(folder, DEFAULT_BUILD));
        if (has_build && !query->build)
            return folder;
        if (file_exists(path_join(folder, STATE_FOLDER "/deps.mk")))
            return NULL;
        if (str_equal(path_real(folder), "/") || is_open_to_all(path_join(folder, "..")))
            return NULL;
    }
}

void upward_search(Query *query, bool takes_wrapper)
{
    if (query->file)
        return;
    const char *home = nearest_home(query);
    if (!home)
        return;
    const char *description = path_join(home, DEFAULT_DESCRIPTION);
    const char *build = path_join(home, DEFAULT_BUILD);
    if (!file_exists(description) && !build_folder_exists(build))
        build = home;
    if (str_equal(build, DEFAULT_BUILD) || (takes_wrapper && wrapper_is_near()))
        return;
    query->found_build = build;
    if (file_exists(description))
        query->found_file = description;
}
