#include "rules/fresh/up_to_date.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "rules/emit/depfiles.h"
#include "rules/fresh/disk.h"

#include <errno.h>
#include <unistd.h>

bool must_run(const Layout *layout, const char *record_path, const char *command)
{
    const Record record = record_read(record_path);
    return !str_equal(record.command, command) || !disk_bears_out(&(Disk){.layout = layout}, &record);
}

bool stamp_revoke(const Layout *layout, const char *output)
{
    return file_remove(layout_step_file(layout, output, STAMP_EXTENSION));
}

// Those of the commands' outputs that are one of `files`, or a folder above.
static StrList change_markers(const Layout *layout, StrList files)
{
    StrList markers = {0};
    Map ids = {0};
    const StrList names = folder_names(layout_in_state(layout, CHANGE_MARKERS));
    EACH (name, names)
        map_add(&ids, *name);
    Map seen = {0};
    EACH (file, files)
        for (const char *path = *file; ids.count && map_add(&seen, path); path = path_folder(path))
            if (map_get(&ids, layout_step_id(layout, path)))
                ADD(&markers, layout_change_marker(layout, path));
    return markers;
}

// The audit has seen what changed before the build, so the back end need only hear of what may change during
// it.
static StrList files_for_back_end(const Tracker *tracker)
{
    StrList read = record_names(&tracker->next, SEEN_HEADER);
    list_extend(&read, record_names(&tracker->next, SEEN_INPUT));
    StrList files = change_markers(tracker->layout, read);
    EACH (path, read)
        if (!path_is_installed(*path))
            ADD(&files, *path);
    return files;
}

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

// Lists the step's stamp too.
static bool depfile_for_ninja(const Layout *layout, const char *output, StrList files)
{
    StrList names = LIST(layout_from_build(layout, layout_step_file(layout, output, STAMP_EXTENSION)));
    return add_existing(layout, files, ninja_depfile_holds, &names) &&
           file_replace(layout_step_file(layout, output, DEPFILE_EXTENSION), bytes_of(ninja_depfile(names)));
}

static bool depfile_for_make(const Layout *layout, const char *output, StrList files)
{
    const char *stamp = layout_from_build(layout, layout_step_file(layout, output, STAMP_EXTENSION));
    StrList names = {0};
    return add_existing(layout, files, make_depfile_holds, &names) &&
           file_update(layout_step_file(layout, output, DEPFILE_EXTENSION),
                       bytes_of(make_depfile(stamp, names)));
}

static bool conclude_with_input_stamp(Tracker *tracker, const char *output, const char *command)
{
    // To Ninja the stamp is an input, and only its absence may count. A date of 0 would mean just that.
    enum { LONG_AGO = 24 * 60 * 60 };
    const char *stamp = layout_step_file(tracker->layout, output, STAMP_EXTENSION);
    return depfile_for_ninja(tracker->layout, output, files_for_back_end(tracker)) &&
           tracker_save(tracker, command) &&
           (tracker->found.is_provisional ||
            (file_write(stamp, bytes_of(command)) && file_set_date(stamp, LONG_AGO)));
}

static bool conclude_with_target_stamp(Tracker *tracker, const char *output, const char *command)
{
    const Layout *layout = tracker->layout;
    if (!depfile_for_make(layout, output, files_for_back_end(tracker)))
        return false;
    tracker_add(tracker, SEEN_NOTE, LIST(layout_step_file(layout, output, DEPFILE_EXTENSION)));
    return tracker_save(tracker, command) &&
           (tracker->found.is_provisional ||
            file_write(layout_step_file(layout, output, STAMP_EXTENSION), bytes_of(command)));
}

bool step_conclude(Tracker *tracker, const char *output, const Backend *backend, const char *command)
{
    if (!backend || str_equal(command, NESTED_STEP))
        return tracker_save(tracker, command);
    if (!backend->stamps_are_targets)
        return conclude_with_input_stamp(tracker, output, command);
    return conclude_with_target_stamp(tracker, output, command);
}
