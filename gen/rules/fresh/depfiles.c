#include "rules/fresh/depfiles.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "rules/emit/depfiles.h"

#include <errno.h>
#include <unistd.h>

typedef bool Holds(const char *name);

// A file whose name a depfile cannot hold is watched through a link.
static bool add_name(const Layout *layout, const char *path, Holds *holds, StrList *names)
{
    const char *name = layout_from_build(layout, path);
    if (holds(name)) {
        ADD(names, name);
        return true;
    }
    const char *target = path_join(layout->root, path);
    const char *link = layout_in_state(layout, str_concat("links/", hash_name(target)));
    ADD(names, layout_from_build(layout, link));
    return folder_make(path_folder(link)) &&
           (symlink(target, link) == 0 || errno == EEXIST || fail_system("cannot make %s", link));
}

static bool add_existing(const Layout *layout, StrList paths, Holds *holds, StrList *names)
{
    EACH (path, paths)
        if (file_exists(*path) && !add_name(layout, *path, holds, names))
            return false;
    return true;
}

bool depfile_for_ninja(const Layout *layout, const char *output, StrList files)
{
    StrList names = LIST(layout_from_build(layout, layout_step_file(layout, output, STAMP_EXTENSION)));
    return add_existing(layout, files, ninja_depfile_holds, &names) &&
           file_replace(layout_step_file(layout, output, DEPFILE_EXTENSION), bytes_of(ninja_depfile(names)));
}

bool depfile_for_make(const Layout *layout, const char *output, StrList files)
{
    const char *stamp = layout_from_build(layout, layout_step_file(layout, output, STAMP_EXTENSION));
    StrList names = {0};
    return add_existing(layout, files, make_depfile_holds, &names) &&
           file_update(layout_step_file(layout, output, DEPFILE_EXTENSION),
                       bytes_of(make_depfile(stamp, names)));
}
