#include "watch/watched.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/review.h"
#include "adopt/wrapper/search.h"
#include "adopt/wrapper/toolkit_folder.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "inspect/verify/saved_launches.h"
#include "watch/watch_list.h"
#include "workspace/building.h"

#include <string.h>

const char *watched_description(const Watched *watched)
{
    const Query *query = watched->query;
    BuildFolder folder;
    if (!query->file && build_folder_load(query_build(query), &folder) && folder.description)
        return folder.description;
    const char *given = query_description(query);
    return path_join(path_real(path_folder(given)), path_name(given));
}

static Layout described_layout(const Watched *watched)
{
    return layout_for_build(path_folder(watched_description(watched)), query_build(watched->query));
}

static Layouts wrapper_layouts(const Watched *watched)
{
    StrList places = command_places(watched->command);
    ADD(&places, watched->query->build, environment_get("CUNINJA_DIR"));
    Found found = {0};
    EACH (place, places)
        search_below(*place, &found);
    Layouts layouts = {0};
    EACH (folder, found.folders)
        PUSH(&layouts, wrapper_layout_at(*folder));
    return layouts;
}

Layouts watched_layouts(const Watched *watched)
{
    if (watched->command.count)
        return wrapper_layouts(watched);
    Layouts layouts = {0};
    PUSH(&layouts, described_layout(watched));
    return layouts;
}

Layouts watched_possible_layouts(const Watched *watched)
{
    Layouts layouts = wrapper_layouts(watched);
    PUSH(&layouts, described_layout(watched));
    return layouts;
}

// Then a link would only delay the verdict.
bool watched_only_replays(const Watched *watched)
{
    StrList words = {0};
    return !watched->command.count && !watched->backend.targets.count && watched->run &&
           shell_split(watched->run, &(Map){0}, &words) && words.count > 1 &&
           str_equal(path_name(words.items[0]), "cuninja") && str_equal(words.items[1], "replay");
}

// None before the first capture, so that all is built.
static StrList replayed_cubins(const Watched *watched)
{
    Workspace workspace;
    FOLDER_VISIT(visit, ".");
    return visit.is_inside && workspace_open(watched->query, true, &workspace)
               ? saved_launch_cubins(&workspace)
               : (StrList){0};
}

bool watched_check(const Watched *watched)
{
    if (watched_only_replays(watched))
        note("only the cubins of the saved launches are built; `cuninja build` links the programs");
    if (watched->command.count)
        return program_on_path(watched->command.items[0]) ||
               fail("cannot find %s", watched->command.items[0]);
    return file_exists(watched_description(watched)) ||
           fail("there is no description at %s", query_description(watched->query)) ||
           hint("`cuninja init` writes one, and `cuninja watch -- make` watches your own build");
}

static bool run_users_build(StrList command)
{
    Review review;
    if (!redirect_to_wrapper() || !review_before(command, &review))
        return false;
    const bool has_passed = !process_run(command, NULL, OUTPUT_INHERIT).status;
    return review_after(&review, has_passed) && has_passed;
}

bool watched_build(const Watched *watched)
{
    if (watched->command.count)
        return run_users_build(watched->command);
    // The build folder may have come or gone since the start.
    GenRequest request = watched->gen;
    request.description = query_gen_request(watched->query).description;
    BackendRun run = watched->backend;
    if (watched_only_replays(watched))
        run.targets = replayed_cubins(watched);
    return building_by_name(request, run);
}

bool watched_may_draft(const Watched *watched)
{
    const char *run = str_or(watched->run, "");
    if (strstr(run, "install") || strstr(list_join(watched->command, " "), "install"))
        return false;
    // A run such as `cuninja time app` builds first, and so waits for the whole compile.
    return watched_only_replays(watched) || !str_matches(run, "(^|[ /;&|(])cuninja ");
}
