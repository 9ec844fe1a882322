#include "fresh/depfiles.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "emit/depfiles.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define ALWAYS_MISSING STATE_FOLDER "/always"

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

bool depfile_for_ninja(const Layout *layout, const char *output, StrList files, StrList tripwires)
{
    StrList names = {0};
    if (!add_existing(layout, files, ninja_depfile_holds, &names))
        return false;
    EACH (path, tripwires)
        if (!add_name(layout, *path, ninja_depfile_holds, &names))
            return false;
    return file_replace(layout_step_file(layout, output, DEPFILE_EXTENSION), bytes_of(ninja_depfile(names)));
}

bool depfile_for_make(const Layout *layout, const char *output, StrList files)
{
    const char *stamp = layout_from_build(layout, layout_step_file(layout, output, STAMP_EXTENSION));
    StrList names = {0};
    return add_existing(layout, files, make_depfile_holds, &names) &&
           file_update(layout_step_file(layout, output, DEPFILE_EXTENSION),
                       bytes_of(make_depfile(stamp, names)));
}

// A folder that is renamed into place keeps its date, and so does all in it. Only the one above shows the
// change.
static void add_folders_above(const char *folder, StrList *folders)
{
    if (*folder == '/' || path_below(folder, ".."))
        return;
    while (!str_equal(folder, ".")) {
        folder = path_folder(folder);
        ADD(folders, folder);
    }
}

static bool add_folder_names(const Layout *layout, StrList folders, StrList *names)
{
    StrList existing = {0};
    EACH (folder, folders) {
        glob_watch(*folder, &existing);
        if (path_below(*folder, layout->build_from_root))
            continue;
        const char *nearest = LAST(existing);
        add_folders_above(nearest, &existing);
        add_folders_above(layout_path(layout, path_real(nearest)), &existing);
    }
    existing = list_unique(existing);
    EACH (folder, existing) {
        // Builds change the former, and everybody the latter.
        const bool is_busy = path_below(*folder, layout->build_from_root) ||
                             (**folder == '/' && path_below(layout->root, *folder));
        if (!is_busy && !add_name(layout, *folder, ninja_depfile_holds, names))
            return false;
    }
    return true;
}

static bool write_folders(const Layout *layout, StrList names, bool keeps_others)
{
    const char *path = layout_in_state(layout, NINJA_AUDIT_DEPFILE);
    const int lock = file_lock(layout_in_state(layout, "steps/folders.lock"));
    if (lock < 0)
        return false;
    const char *old = keeps_others ? file_text(path) : NULL;
    // Without the file, Ninja audits next time in any case.
    const bool ok = (keeps_others && !old) || (file_update(path, bytes_of(ninja_audit_depfile(old, names))) &&
                                               file_set_date(path, LONG_AGO));
    close(lock);
    return ok;
}

bool ninja_folders_set(const Layout *layout, StrList folders, bool always)
{
    // Named in itself, the file calls for an audit when it is cut short.
    StrList names = LIST(STATE_FOLDER "/" NINJA_AUDIT_DEPFILE);
    const char *home = path_join(layout->root, layout_in_state(layout, "clangd-prelude"));
    const char *old = str_or(file_text(layout_in_state(layout, NINJA_AUDIT_DEPFILE)), "");
    if (always || strstr(old, " " ALWAYS_MISSING " "))
        ADD(&names, ALWAYS_MISSING);
    return add_name(layout, home, ninja_depfile_holds, &names) && add_folder_names(layout, folders, &names) &&
           write_folders(layout, names, false);
}

bool ninja_folders_forget(const Layout *layout)
{
    return file_remove(layout_in_state(layout, NINJA_AUDIT_DEPFILE));
}

bool ninja_folders_add(const Layout *layout, StrList folders)
{
    StrList names = {0};
    return !folders.count ||
           (add_folder_names(layout, folders, &names) && write_folders(layout, names, true));
}
