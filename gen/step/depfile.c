#include "step/depfile.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "emit/depfiles.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

StrList depfile_parse(const char *text)
{
    StrList paths = {0};
    Buffer path = {0};
    const char *at = strchr(text, ':');
    for (at = at ? at + 1 : "";; at++) {
        size_t slashes = strspn(at, "\\");
        at += slashes;
        // Before a blank, backslashes are doubled and an odd one escapes it.
        const bool blank = *at == ' ' || *at == '\t';
        const bool escaped = blank ? slashes % 2 : slashes && (*at == '#' || *at == '\n');
        for (slashes = blank ? slashes / 2 : slashes - escaped; slashes > 0; slashes--)
            buffer_add_char(&path, '\\');
        if (*at && *at != '\n' && (escaped || !blank)) {
            buffer_add_char(&path, *at);
            at += at[0] == '$' && at[1] == '$';
            continue;
        }
        ADD(&paths, path.data);
        path = (Buffer){0};
        if (!*at || (*at == '\n' && !escaped))
            return paths;
    }
}

const char *depfile_path(const char *output)
{
    return str_concat(output, "_deps");
}

void depfile_request(const char *output, StrList *argv)
{
    ADD(argv, "-MD", "-MT", "x", "-MF", depfile_path(output));
}

bool depfile_collect(Run *run)
{
    const char *text = file_text(depfile_path(run->step.outputs.items[0]));
    if (!text)
        return fail_system("the compiler left no list of the headers for %s", run->step.outputs.items[0]);
    unlink(depfile_path(run->step.outputs.items[0]));
    const StrList paths = depfile_parse(text);
    const char *own_folder = path_folder(run->step.outputs.items[0]);
    const char *folder = "";
    const char *real_folder = "";
    run->dependencies = (StrList){0};
    EACH (path, paths) {
        // Ninja takes ".." by its spelling, which is wrong after a link.
        if (strstr(*path, "/../") && !str_equal(folder, path_folder(*path)))
            real_folder = path_real(folder = path_folder(*path));
        const char *known =
            strstr(*path, "/../") ? str_format("%s/%s", real_folder, path_name(*path)) : *path;
        known = layout_path(&run->layout, known);
        ADD(&run->dependencies, str_equal(path_folder(known), own_folder) ? NULL : known);
    }
    run->dependencies = list_unique(run->dependencies);
    return true;
}

// A header whose name a depfile cannot hold is watched through a link.
static bool name_for(const Run *run, const char *path, const char **name)
{
    const Layout *layout = &run->layout;
    *name = layout_from_build(layout, path);
    if (run->driver == DRIVER_NINJA ? ninja_depfile_holds(*name) : make_depfile_holds(*name))
        return true;
    const char *target = path_join(layout->root, path);
    const char *link = layout_in_state(layout, str_concat("links/", hash_name(target)));
    *name = layout_from_build(layout, link);
    return folder_make(path_folder(link)) &&
           (symlink(target, link) == 0 || errno == EEXIST || fail_system("cannot make %s", link));
}

bool depfile_write(const Run *run)
{
    const char *path = layout_record(&run->layout, run->step.outputs.items[0], ".d");
    if (run->driver != DRIVER_NINJA && !run->dependencies.count) {
        unlink(path);
        return true;
    }
    if (run->driver == DRIVER_STAND_IN)
        return file_update(path, bytes_of(list_join(run->dependencies, "\n")));
    StrList names = {0};
    EACH (dependency, run->dependencies) {
        const char *name = NULL;
        if (!name_for(run, *dependency, &name))
            return false;
        ADD(&names, name);
    }
    if (run->driver == DRIVER_NINJA)
        return file_replace(path, bytes_of(ninja_depfile(names)));
    const char *stamp =
        layout_from_build(&run->layout, layout_record(&run->layout, run->step.outputs.items[0], ".stamp"));
    return file_update(path, bytes_of(make_depfile(stamp, names)));
}
