#include "toolchain/watch.h"

#include "base/arena.h"
#include "base/path.h"

#include <sys/stat.h>
#include <unistd.h>

// Packages install files with old time stamps, and switch versions by links: only the folders get a new one.
static void add_folders(const char *path, StrList *folders, size_t hops)
{
    enum { MOST_HOPS = 8 };
    ADD(folders, path_folder(path));
    for (const char *part = path; hops < MOST_HOPS && !str_among(part, "/ ."); part = path_folder(part)) {
        struct stat status;
        if (lstat(part, &status) != 0 || !S_ISLNK(status.st_mode) || str_equal(path_folder(part), "/"))
            continue;
        char *target = arena_alloc((size_t)status.st_size + 1);
        ADD(folders, path_folder(part));
        if (readlink(part, target, (size_t)status.st_size) > 0)
            add_folders(path_join(path_real(path_folder(part)), target), folders, hops + 1);
    }
}

StrList toolchain_watched(const Toolchain *toolchain, const char *root)
{
    StrList watched = list_copy(toolchain->planner.programs);
    list_add_all(&watched, toolchain->programs, PROGRAM_COUNT);
    watched = list_unique(watched);
    StrList folders = {0};
    EACH (program, watched)
        add_folders(*program, &folders, 0);
    EACH (folder, folders)
        if (**folder == '/' && !path_below(root, *folder))
            ADD(&watched, *folder);
    return watched;
}
