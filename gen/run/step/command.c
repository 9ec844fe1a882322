// A user's "command" target.
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "model/probe/accesses.h"
#include "rules/fresh/disk.h"
#include "run/step/generated.h"
#include "run/step/kinds.h"

#include <string.h>

#define SYSTEM_FOLDERS "/dev /etc /proc /run /sys /usr/share /var"
#define SCRIPT_EXTENSIONS ".sh .bash .py .pl .pm .rb .lua .js .jl .R .tcl .awk .sed .m4 .cmake .mk .jar"

static bool run_program(const Step *step)
{
    enum { FIRST_SPECIAL_STATUS = 127 };
    const int status = process_run(step->command, step->user.folder, OUTPUT_INHERIT).status;
    // Unlike a compiler, it may fail without a word. The special ones have their error already.
    if (status && status < FIRST_SPECIAL_STATUS)
        fail("%s %s", step->command.items[0], process_ending(status));
    return !status;
}

static bool run_with_ledgers(Run *run)
{
    VEC(Generated) outputs = {0};
    EACH (output, run->step.outputs) {
        PUSH(&outputs, {0});
        if (!generated_begin(&run->layout, *output, &run->tracker.last, &LAST(outputs)))
            return false;
    }
    const bool ok = run_program(&run->step);
    EACH (output, outputs)
        if (!generated_end(output))
            return false;
    return ok;
}

static const char *aside_path(const char *output)
{
    return str_format("%s/.cuninja-%s", path_folder(output), hash_name(path_name(output)));
}

// Among the sources it may have been committed, so it comes back unless the command has written it anew.
static bool end_aside(const Run *run, const char *output)
{
    if (layout_holds(&run->layout, output) || file_exists(output))
        return file_remove(aside_path(output));
    return file_rename(aside_path(output), output);
}

static bool check_written(const Step *step, StrList set_aside)
{
    EACH (output, step->outputs) {
        if (file_exists(*output))
            continue;
        fail("%s did not write its output %s", step->command.items[0], *output);
        if (list_has(set_aside, *output))
            hint("it wrote that file before; if it keeps a note of its own that this is done, delete the "
                 "note");
        return hint("it runs in the description's folder; \"${build}/\" starts a path in the build folder");
    }
    return true;
}

static bool run_without(Run *run, StrList outputs)
{
    EACH (output, outputs)
        if (!file_rename(*output, aside_path(*output)))
            return false;
    const bool ok = run_with_ledgers(run) && check_written(&run->step, outputs);
    EACH (output, outputs)
        if (!end_aside(run, *output))
            return false;
    return ok;
}

// A command may leave an output as it is, but not one that another command line, or another place, has made.
static bool run_first(Run *run, bool is_other_command)
{
    StrList foreign = {0};
    if (!is_other_command)
        return run_without(run, foreign);
    EACH (output, run->step.outputs) {
        if (generated_is_intact(&run->layout, *output))
            ADD(&foreign, *output);
        else if (layout_holds(&run->layout, *output) && !generated_withdraw(&run->layout, *output))
            return false;
    }
    return run_without(run, foreign);
}

static bool has_read(const Accesses *accesses, const char *file)
{
    EACH (path, accesses->read)
        if (str_equal(path_name(*path), path_name(file)) && str_equal(path_real(*path), path_real(file)))
            return true;
    return false;
}

// An output that it has neither written nor compared may be up to date, or no longer its business. A run
// without the file tells which.
static bool run_for_ignored_outputs(Run *run, const Map *signatures, const char *log)
{
    const Accesses accesses = accesses_read(log);
    StrList ignored = {0};
    EACH (output, run->step.outputs)
        if (str_equal(map_get(signatures, *output), file_signature(*output)) && !file_link_target(*output) &&
            !has_read(&accesses, *output) && generated_is_intact(&run->layout, *output))
            ADD(&ignored, *output);
    return !ignored.count || run_without(run, ignored);
}

// Python reads only the compiled form of a module that has not changed.
static const char *source_of(const char *path)
{
    const char *folder = path_folder(path);
    if (!str_equal(path_name(folder), "__pycache__"))
        return path;
    const char *name = path_name(path);
    return str_format("%s/%.*s.py", path_folder(folder), (int)strcspn(name, "."), name);
}

// In the project or elsewhere. A tool's state in the build folder, the system's files and hidden ones, such
// as a cache in the home folder, change with other programs' runs.
static bool is_users_data(const Run *run, const char *path)
{
    const char *root = run->layout.root;
    if (layout_holds(&run->layout, path))
        return false;
    if (*path != '/' && !path_below(path, ".."))
        return true;
    const char *absolute = path_join(root, path);
    const StrList folders = list_split(SYSTEM_FOLDERS, " ");
    EACH (folder, folders)
        if (path_below(absolute, *folder) && !path_below(root, *folder))
            return false;
    return !path_is_installed(absolute) && !path_below(root, absolute) &&
           !str_matches(path_relative(absolute, root), "(^|/)\\.[^.]");
}

static bool counts_if_read(const Run *run, const char *path)
{
    return is_users_data(run, path) ||
           (!layout_holds(&run->layout, path) && str_among(path_extension(path), SCRIPT_EXTENSIONS));
}

static bool is_output(const Run *run, const char *path)
{
    EACH (output, run->step.outputs)
        if (path_below(path, *output))
            return true;
    return false;
}

static void add_inputs(Run *run, const Accesses *accesses, bool is_other_command)
{
    const Layout *layout = &run->layout;
    const char *folder = path_join(layout->root, str_or(run->step.user.folder, "."));
    StrList paths = list_copy(accesses->run);
    EACH (word, run->step.command)
        ADD(&paths, path_join(folder, *word));
    EACH (path, accesses->read)
        if (counts_if_read(run, layout_file(layout, source_of(*path))))
            ADD(&paths, source_of(*path));
    // A command that is itself a build runs only some of its tools each time.
    if (!is_other_command)
        list_extend(&paths, record_names(&run->tracker.last, SEEN_INPUT));
    StrList inputs = {0};
    EACH (path, paths) {
        const char *file = layout_file(layout, *path);
        const bool is_kernels = str_starts(file, "/proc/") || str_starts(file, "/dev/");
        if (!is_kernels && !str_has_control(file) && file_info(file).is_regular && !is_output(run, file) &&
            !path_below(file, layout->state) && !accesses_wrote(accesses, file))
            ADD(&inputs, file);
    }
    tracker_add(&run->tracker, SEEN_INPUT, inputs);
    list_extend(&run->tracker.found.guessed, inputs);
}

static bool counts_if_sought(const Run *run, const char *path)
{
    return is_users_data(run, path) && !str_has_control(path) && !is_output(run, path) &&
           !strstr(path, "__pycache__");
}

// A new file changes the result too, if the command has asked for it or has listed its folder.
static void add_searches(Run *run, const Accesses *accesses)
{
    StrList inputs = {0};
    EACH (path, accesses->missed) {
        const char *file = layout_file(&run->layout, *path);
        if (counts_if_sought(run, file) && !file_info(file).is_folder && !accesses_wrote(accesses, file))
            ADD(&inputs, file);
    }
    EACH (path, accesses->listed) {
        const char *folder = layout_file(&run->layout, *path);
        // Git's own folders change with each of its commands.
        if (!counts_if_sought(run, folder) || strstr(str_format("/%s/", folder), "/.git/"))
            continue;
        tracker_add(&run->tracker, SEEN_LISTING, LIST(folder));
        // As an input that has changed, it has the step start over.
        if (accesses_listing_is_outdated(accesses, *path, names_that_count(*path)))
            ADD(&inputs, folder);
    }
    tracker_add(&run->tracker, SEEN_INPUT, inputs);
    list_extend(&run->tracker.found.guessed, inputs);
}

// A copy can bring an old date along, and its readers would not run.
static bool date_output(const Run *run, const char *output)
{
    const FileInfo info = file_info(output);
    return info.changed < run->tracker.start || info.modified >= run->tracker.start || file_touch(output);
}

bool run_command(Run *run)
{
    const Step *step = &run->step;
    Tracker *tracker = &run->tracker;
    Map signatures = {0};
    EACH (output, step->outputs)
        map_put(&signatures, *output, file_signature(*output));
    tracker->found.key = tracker_key(tracker, step->command, (StrList){0});
    const bool is_other_command = tracker->last.key && !str_equal(tracker->last.key, tracker->found.key);
    const char *log = layout_step_file(&run->layout, step->outputs.items[0], ".accesses");
    const bool ok = accesses_start(log, LOG_ALL) && run_first(run, is_other_command && tracker->tries == 1) &&
                    (tracker->tries > 1 || run_for_ignored_outputs(run, &signatures, log));
    const Accesses accesses = accesses_read(log);
    // After a failure too, for `cuninja watch`.
    add_inputs(run, &accesses, is_other_command);
    add_searches(run, &accesses);
    if (!file_remove(log) || !ok)
        return false;
    EACH (output, step->outputs) {
        tracker_add(tracker, SEEN_NOTE, LIST(generated_ledger(&run->layout, *output)));
        if (!date_output(run, *output))
            return false;
    }
    return true;
}
