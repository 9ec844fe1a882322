// `cuninja watch`.
#include "watch/watch.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/review.h"
#include "adopt/wrapper/search.h"
#include "adopt/wrapper/toolkit_folder.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "cli/options.h"
#include "cli/report.h"
#include "watch/changed_rows.h"
#include "watch/watch_list.h"

#include <stdio.h>

static const char *watch_description(const void *context)
{
    const Options *options = context;
    BuildFolder folder;
    if (!options->query.file && build_folder_load(query_build(&options->query), &folder) &&
        folder.description)
        return folder.description;
    const char *given = query_description(&options->query);
    return path_join(path_real(path_folder(given)), path_name(given));
}

static Layouts watch_layouts(const Options *options, bool of_wrapper)
{
    Layouts layouts = {0};
    if (!of_wrapper) {
        PUSH(&layouts,
             layout_for_build(path_folder(watch_description(options)), query_build(&options->query)));
        return layouts;
    }
    StrList places = command_places(options->command);
    ADD(&places, options->query.build, environment_get("CUNINJA_DIR"));
    Found found = {0};
    EACH (place, places)
        search_below(*place, &found);
    EACH (folder, found.folders)
        PUSH(&layouts, wrapper_layout_at(*folder));
    return layouts;
}

static Layouts built_layouts(const void *context)
{
    const Options *options = context;
    return watch_layouts(options, options->command.count);
}

static bool run_users_build(StrList command)
{
    Review review;
    if (!redirect_to_wrapper() || !review_before(command, &review))
        return false;
    const bool has_passed = !process_run(command, NULL, OUTPUT_INHERIT).status;
    return review_after(&review, has_passed) && has_passed;
}

static bool build_once(const void *context)
{
    const Options *options = context;
    return options->command.count ? run_users_build(options->command) : command_build(options);
}

static bool print_changed_rows(Layouts layouts, int64_t start, int notes)
{
    return changed_rows_print(layouts, start, notes, report_print_table);
}

static bool stop_all_compilers(const Options *options)
{
    Layouts layouts = watch_layouts(options, true);
    const Layouts described = watch_layouts(options, false);
    PUSH(&layouts, described.items[0]);
    size_t count = 0;
    if (!watch_stop_compilers(layouts, &count))
        return false;
    if (count)
        printf("cuninja: ended %zu warm compiler%s\n", count, count == 1 ? "" : "s");
    else
        puts("cuninja: found no warm compilers here; -B names another build folder");
    return true;
}

// No save would mend these.
static bool check_start(const Options *options)
{
    if (options->command.count)
        return program_on_path(options->command.items[0]) ||
               fail("cannot find %s", options->command.items[0]);
    return file_exists(watch_description(options)) ||
           fail("there is no description at %s", query_description(&options->query)) ||
           hint("`cuninja init` writes one, and `cuninja watch -- make` watches your own build");
}

bool command_watch(const Options *options)
{
    if (options->stop)
        return stop_all_compilers(options);
    const Watched watched = {options->command,
                             options->run,
                             options,
                             .build = build_once,
                             .layouts = built_layouts,
                             .description = watch_description,
                             .cache = toolkit_folders_home,
                             .report = print_changed_rows};
    return check_start(options) && watch_until_stopped(&watched);
}
