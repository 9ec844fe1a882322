#include "cli/watch_build.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "cli/report.h"
#include "report/spills.h"
#include "stand_in/folder.h"
#include "stand_in/redirect.h"
#include "stand_in/search.h"
#include "stand_in/unbuilt.h"
#include "step/usage.h"
#include "unit/manifest.h"
#include "watch/job.h"
#include "watch/notes.h"

#include <stdio.h>
#include <string.h>

StrList watch_places(const Options *options)
{
    StrList places = LIST(path_cwd());
    EACH (word, options->command) {
        const char *folder = str_or(str_after(*word, "--directory="), str_after(*word, "-C"));
        if (word > options->command.items && str_among(word[-1], "-C --directory --build"))
            folder = *word;
        if (folder && *folder)
            list_add_unique(&places, path_real(folder));
    }
    return places;
}

const char *watch_description(const Options *options)
{
    BuildFolder folder;
    if (!options->file && build_folder_load(options_build(options), &folder) && folder.description)
        return folder.description;
    const char *given = options_description(options);
    return path_join(path_real(path_folder(given)), path_name(given));
}

Layouts watch_layouts(const Options *options, bool of_stand_in)
{
    Layouts layouts = {0};
    if (!of_stand_in) {
        PUSH(&layouts, layout_for_build(path_folder(watch_description(options)), options_build(options)));
        return layouts;
    }
    StrList places = watch_places(options);
    ADD(&places, options->build, environment_get("CUNINJA_DIR"));
    Found found = {0};
    EACH (place, places)
        search_below(*place, &found);
    EACH (folder, found.folders)
        PUSH(&layouts, stand_in_layout_at(*folder));
    return layouts;
}

static Rows changed_rows(const WatchedBuild *build, const Layout *layout, const Map *known, Map *kernels)
{
    const Rows all = report_rows(layout, manifest_read(layout, NULL));
    Rows rows = {0};
    EACH (row, all) {
        // An edit of which ptxas makes the same code gives a new row too.
        const char *mark = row->is_edited || row->is_pinned ? "by hand" : "";
        const char *key =
            list_join(LIST(layout->build, row->target, row->source, row->arch, row->symbol, mark), "\n");
        map_put(kernels, key, "");
        const bool is_new = known->count && !map_get(known, key);
        // The report goes on showing a change until the next one.
        const bool is_of_this_build = file_info(usage_path(row->cubin)).changed >= build->start;
        const bool has_changed = row->has_new_code || memcmp(row->before, row->now, sizeof row->now) != 0;
        if (!is_of_this_build || (!is_new && !has_changed))
            continue;
        // Spills need a stack, so ptxas need not be asked.
        if (!row->now[USAGE_STACK]) {
            row->spills_unknown = false;
            row->uncounted = (StrList){0};
        }
        PUSH(&rows, *row);
    }
    return rows;
}

static bool print_changes(const WatchedBuild *build, Layouts layouts)
{
    const Map known = notes_read(build->kernel_notes);
    Map kernels = {0};
    EACH (layout, layouts) {
        if (!file_exists(layout->build) || !folder_enter(layout->root))
            continue;
        Rows rows = changed_rows(build, layout, &known, &kernels);
        StrList uncounted = {0};
        EACH (row, rows)
            list_extend(&uncounted, row->uncounted);
        if (uncounted.count && spills_count(list_unique(uncounted)))
            rows = changed_rows(build, layout, &known, &kernels);
        report_print_table(rows);
    }
    return notes_write(build->kernel_notes, &kernels);
}

static bool run_users_build(StrList command)
{
    if (!redirect_to_stand_in() || process_run(command, NULL, OUTPUT_INHERIT).status)
        return false;
    unbuilt_warn(command);
    return true;
}

bool watch_build(const void *context)
{
    const double millisecond = 1e-3;
    const WatchedBuild *build = context;
    const Options *options = build->options;
    const char *home = path_cwd();
    const int64_t start = milliseconds_now();
    const bool ok = options->command.count ? run_users_build(options->command) : command_build(options);
    if (!ok)
        error_print();
    printf("cuninja: %s %.2f s\n", ok ? "built in" : "the build failed after",
           (double)(milliseconds_now() - start) * millisecond);
    fflush(stdout);
    if (!folder_enter(home) || !print_changes(build, watch_layouts(options, options->command.count)))
        error_print();
    return ok || fail_quietly();
}
