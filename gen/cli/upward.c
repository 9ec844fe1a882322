#include "cli/upward.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/search.h"
#include "base/file.h"
#include "base/path.h"

#include <sys/stat.h>

static bool looks_upward(const CommandInfo *command, const Options *options)
{
    if (options->file || (command->traits & STAYS_HERE))
        return false;
    return !(command->traits & RUNS_OWN_BUILD) || !options->command.count;
}

static bool works_on_wrapper(const CommandInfo *command, const Options *options)
{
    if (command->traits & READS_BUILD_WITHOUT_TARGET)
        return !options->operands.count;
    return (command->traits & (SELECTS_PTX | READS_BUILD)) || options->stop;
}

// These commands also find the nvcc wrapper's folders below and beside the working folder.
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
static const char *nearest_home(const Options *options)
{
    for (const char *folder = ".";; folder = path_join(folder, "..")) {
        if (file_exists(path_join(folder, DEFAULT_DESCRIPTION)))
            return folder;
        const bool has_build =
            build_folder_exists(folder) || build_folder_exists(path_join(folder, DEFAULT_BUILD));
        if (has_build && !options->build)
            return folder;
        if (file_exists(path_join(folder, STATE_FOLDER "/deps.mk")))
            return NULL;
        if (str_equal(path_real(folder), "/") || is_open_to_all(path_join(folder, "..")))
            return NULL;
    }
}

void upward_search(const CommandInfo *command, Options *options)
{
    if (!looks_upward(command, options))
        return;
    const char *home = nearest_home(options);
    if (!home)
        return;
    const char *description = path_join(home, DEFAULT_DESCRIPTION);
    const char *build = path_join(home, DEFAULT_BUILD);
    if (!file_exists(description) && !build_folder_exists(build))
        build = home;
    if (str_equal(build, DEFAULT_BUILD) || (works_on_wrapper(command, options) && wrapper_is_near()))
        return;
    options->found_build = build;
    if (file_exists(description))
        options->found_file = description;
}
