#include "fresh/verdict.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "fresh/depfiles.h"
#include "fresh/disk.h"

#include <string.h>

bool must_run(const Layout *layout, const char *record_path, const char *command)
{
    const Record record = record_read(record_path);
    return !str_equal(record.command, command) || !disk_bears_out(&(Disk){.layout = layout}, &record);
}

bool stamp_revoke(const Layout *layout, const char *output)
{
    return file_remove(layout_step_file(layout, output, STAMP_EXTENSION));
}

static StrList files_read(const Record *record)
{
    StrList files = record_names(record, SEEN_HEADER);
    list_extend(&files, record_names(record, SEEN_INPUT));
    return files;
}

// Ninja 1.10 and 1.11 log the latest date among a step's inputs, and take all earlier changes for old.
static bool dates_would_mislead(const Tracker *tracker)
{
    StrList files = files_read(&tracker->next);
    list_extend(&files, tracker->found.names[SEEN_OUTPUT]);
    list_extend(&files, tracker->found.names[SEEN_EDITABLE]);
    return any_dated_in_future(tracker->path, files);
}

static bool conclude_for_ninja(Tracker *tracker, const char *output, const char *command)
{
    const Layout *layout = tracker->layout;
    const char *stamp = layout_step_file(layout, output, STAMP_EXTENSION);
    // Dated long ago, these rerun the step only by going or by being written to.
    StrList tripwires = LIST(tracker->path);
    list_extend(&tripwires, tracker->found.names[SEEN_SIDE_FILE]);
    list_extend(&tripwires, tracker->found.names[SEEN_NOTE]);
    const bool earns_stamp = !dates_would_mislead(tracker);
    if (!tracker_save(tracker, command) || (earns_stamp && !file_write(stamp, bytes_of(command))))
        return false;
    ADD(&tripwires, stamp);
    EACH (path, tripwires)
        if (file_info(*path).modified > (int64_t)LONG_AGO * NANOSECONDS && !file_set_date(*path, LONG_AGO))
            return false;
    return depfile_for_ninja(layout, output, files_read(&tracker->next), tripwires) &&
           ninja_folders_add(layout, record_names(&tracker->next, SEEN_FOLDER));
}

// Make audits whenever it reads the rules, so it need only hear of files that may change during its run.
static bool conclude_for_make(Tracker *tracker, const char *output, const char *command)
{
    const Layout *layout = tracker->layout;
    const StrList read = files_read(&tracker->next);
    StrList files = {0};
    EACH (path, read)
        if (!path_is_installed(*path))
            ADD(&files, *path);
    if (!depfile_for_make(layout, output, files))
        return false;
    tracker_add(tracker, SEEN_NOTE, LIST(layout_step_file(layout, output, DEPFILE_EXTENSION)));
    return tracker_save(tracker, command) &&
           file_write(layout_step_file(layout, output, STAMP_EXTENSION), bytes_of(command));
}

bool step_conclude(Tracker *tracker, const char *output, Driver driver, const char *command)
{
    if (driver == DRIVER_NINJA)
        return conclude_for_ninja(tracker, output, command);
    if (driver == DRIVER_MAKE)
        return conclude_for_make(tracker, output, command);
    return tracker_save(tracker, command);
}

// The paths of the steps' files, without their extensions.
static StrList known_steps(const Layout *layout)
{
    const char *folder = layout_in_state(layout, "steps");
    const StrList names = folder_names(folder);
    StrList steps = {0};
    EACH (name, names) {
        if (!str_among(path_extension(*name), RECORD_EXTENSION " " STAMP_EXTENSION " " DEPFILE_EXTENSION))
            continue;
        const char *step = path_join(folder, path_stem(*name));
        if (!steps.count || !str_equal(LAST(steps), step))
            ADD(&steps, step);
    }
    return steps;
}

static bool audit_step(Disk *disk, const char *step, Map *seen, StrList *folders)
{
    arena_scratch_begin();
    const Record record = record_read(str_concat(step, RECORD_EXTENSION));
    arena_scratch_end();
    disk->subfolders.count = 0;
    disk->matches.count = 0;
    disk->dangling.count = 0;
    if (!disk_bears_out(disk, &record)) {
        // Make would stop at a depfile that is cut short.
        const bool keeps_depfile = disk_bears_out_kind(disk, &record, SEEN_NOTE);
        return file_remove(str_concat(step, STAMP_EXTENSION)) &&
               (keeps_depfile || file_remove(str_concat(step, DEPFILE_EXTENSION)));
    }
    list_extend(&disk->subfolders, record_names(&record, SEEN_FOLDER));
    EACH (folder, disk->subfolders) {
        if (map_get(seen, *folder))
            continue;
        ADD(folders, str_copy(*folder, strlen(*folder)));
        map_add(seen, LAST(*folders));
    }
    return true;
}

bool audit(const Layout *layout, Driver driver, bool ignores_variables)
{
    Disk disk = {layout, .ignores_variables = ignores_variables};
    Map seen = {0};
    StrList folders = {0};
    const StrList steps = known_steps(layout);
    EACH (step, steps)
        if (!audit_step(&disk, *step, &seen, &folders))
            return false;
    if (driver != DRIVER_NINJA)
        return true;
    const Record rules = record_read(layout_rules_record(layout));
    StrList watched = record_names(&rules, SEEN_INPUT);
    list_extend(&watched, folders);
    const bool always =
        !rules.command || any_dated_in_future(layout_in_state(layout, "steps/clock"), watched);
    return ninja_folders_set(layout, folders, always);
}

static bool searches_for(const Record *record, const Map *names)
{
    EACH (seen, record->seen) {
        const bool is_searched = seen->kind == SEEN_HEADER || seen->kind == SEEN_PROBE;
        if (is_searched && map_get(names, path_name(seen->name)))
            return true;
    }
    return false;
}

bool audit_expect(const Layout *layout, StrList files)
{
    Map names = {0};
    EACH (file, files)
        if (!file_exists(*file))
            map_add(&names, path_name(*file));
    if (!names.count)
        return true;
    const StrList steps = known_steps(layout);
    EACH (step, steps) {
        arena_scratch_begin();
        const Record record = record_read(str_concat(*step, RECORD_EXTENSION));
        arena_scratch_end();
        if (searches_for(&record, &names) && !file_remove(str_concat(*step, STAMP_EXTENSION)))
            return false;
    }
    return true;
}

bool audit_distrust_all(const Layout *layout)
{
    const StrList steps = known_steps(layout);
    EACH (step, steps)
        if (!file_remove(str_concat(*step, STAMP_EXTENSION)) ||
            !file_remove(str_concat(*step, DEPFILE_EXTENSION)))
            return false;
    return true;
}
