#include "workspace/workspace.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/make_rules.h"
#include "adopt/wrapper/search.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/program.h"
#include "edits/pins/orphans.h"
#include "model/unit/manifest.h"
#include "run/folder/backend.h"
#include "run/folder/generate.h"

// With -B, the folder alone decides. Without it, a description comes first.
static bool means_description(const Query *query)
{
    BuildFolder folder;
    if (query->file || !build_folder_load(query_build(query), &folder) || folder.description)
        return true;
    return !query->build && file_exists(query_description(query));
}

StrList workspace_tops(const Query *query, const char *source)
{
    if (means_description(query))
        return (StrList){0};
    if (query->build)
        return LIST(query->build);
    StrList tops = LIST(path_cwd());
    list_extend(&tops, search_tops(path_cwd()));
    if (source && file_exists(source))
        list_extend(&tops, search_tops(path_folder(path_real(source))));
    return list_unique(tops);
}

StrList workspace_folders_below(const Query *query, const char *top)
{
    Found found = {0};
    const Layout own = wrapper_layout_at(str_or(query->build, wrapper_layout().build));
    if (file_exists(path_join(own.root, manifest_path(&own, "."))))
        ADD(&found.folders, own.build);
    // One that -B names is meant alone.
    if (query->build && found.folders.count)
        return found.folders;
    if (!query->build && environment_get("CUNINJA_DIR"))
        search_below(environment_get("CUNINJA_DIR"), &found);
    search_below(top, &found);
    return found.folders;
}

StrList workspace_wrapper_folders(const Query *query)
{
    StrList folders = {0};
    const StrList tops = workspace_tops(query, NULL);
    EACH (top, tops)
        if (!folders.count)
            folders = workspace_folders_below(query, *top);
    return folders;
}

static void look_after_wrapper(const Query *query, const Workspace *workspace)
{
    const Layout *layout = &workspace->folder.layout;
    // A folder that cannot be written to can still be looked at.
    (void)wrapper_prune(layout);
    if (!query->is_quiet && make_rules_seem_unread(layout))
        note("Make sees a PTX edit only if it reads deps.mk: run it as `cuninja exec -- make`, or add "
             "`-include %s` to the Makefile",
             make_rules_head(*layout));
}

bool workspace_open(const Query *query, bool generate_first, Workspace *workspace)
{
    *workspace = (Workspace){.start = path_cwd()};
    BuildFolder *folder = &workspace->folder;
    build_id_start();
    if (!build_folder_load(query_build(query), folder))
        return false;
    if (query->wrapper) {
        folder->layout = wrapper_layout_at(query->wrapper);
    } else if (generate_first && !means_description(query) && !file_exists(query_description(query))) {
        return fail("there is no description at %s, and no build here has been through the nvcc wrapper",
                    query_description(query)) ||
               hint("`cuninja init` writes one, and -f names another file") ||
               hint("or clean your own build, and run it under `cuninja exec`");
    } else if (generate_first) {
        const GenRequest given = query_gen_request(query);
        if (!generate(&given, GEN_IF_NEEDED, folder))
            return false;
    } else if (!folder->description) {
        return fail("nothing has been built in %s", query_build(query)) ||
               hint("run `cuninja build`, or your own build under `cuninja exec`; -B names another folder");
    } else {
        folder->layout = layout_for_build(path_folder(folder->description), query_build(query));
    }
    if (!folder_enter(folder->layout.root))
        return false;
    if (query->wrapper)
        look_after_wrapper(query, workspace);
    workspace->units = manifest_read(&folder->layout, NULL);
    return true;
}

bool workspace_build(const Workspace *workspace, StrList paths)
{
    if (!workspace->folder.layout.kind.has_rules || !paths.count)
        return true;
    // The commands that mend an orphan need the compiler's PTX, so it must not stop these steps.
    (void)orphans_are_news(&workspace->folder.layout);
    BackendRun run = {.keep_going = true, .output = OUTPUT_CAPTURE_BOTH};
    EACH (path, paths)
        ADD(&run.targets, layout_from_build(&workspace->folder.layout, *path));
    return backend_run(&workspace->folder, run);
}

bool workspace_has_built(const Workspace *workspace, const char *editable)
{
    // A step that has failed has no stamp, and need not fail again.
    const Layout *layout = &workspace->folder.layout;
    return file_exists(layout_step_file(layout, compiled_ptx_path(editable), STAMP_EXTENSION)) &&
           workspace_build(workspace, LIST(editable));
}

const char *workspace_shown(const Workspace *workspace, const char *path)
{
    return path_local(workspace->start, path_join(workspace->folder.layout.root, path));
}
