#include "cli/workspace.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/make_rules.h"
#include "adopt/wrapper/prune.h"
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
static bool means_description(const Options *options)
{
    BuildFolder folder;
    if (options->file || !build_folder_load(options_build(options), &folder) || folder.description)
        return true;
    return !options->build && file_exists(options_description(options));
}

StrList workspace_tops(const Options *options, const char *source)
{
    if (means_description(options))
        return (StrList){0};
    if (options->build)
        return LIST(options->build);
    StrList tops = LIST(path_cwd());
    list_extend(&tops, search_tops(path_cwd()));
    if (source && file_exists(source))
        list_extend(&tops, search_tops(path_folder(path_real(source))));
    return list_unique(tops);
}

StrList workspace_folders_below(const Options *options, const char *top)
{
    Found found = {0};
    const Layout own = wrapper_layout_at(str_or(options->build, wrapper_layout().build));
    if (file_exists(path_join(own.root, manifest_path(&own, "."))))
        ADD(&found.folders, own.build);
    // One that -B names is meant alone.
    if (options->build && found.folders.count)
        return found.folders;
    if (!options->build && environment_get("CUNINJA_DIR"))
        search_below(environment_get("CUNINJA_DIR"), &found);
    search_below(top, &found);
    return found.folders;
}

StrList workspace_wrapper_folders(const Options *options)
{
    StrList folders = {0};
    const StrList tops = workspace_tops(options, NULL);
    EACH (top, tops)
        if (!folders.count)
            folders = workspace_folders_below(options, *top);
    return folders;
}

static void look_after_wrapper(const Options *options, const Workspace *workspace)
{
    const Layout *layout = &workspace->folder.layout;
    // A folder that cannot be written to can still be looked at.
    (void)wrapper_prune(layout);
    if (!options->is_quiet && make_rules_seem_unread(layout))
        note("Make sees a PTX edit only if it reads deps.mk: run it as `cuninja exec -- make`, or add "
             "`-include %s` to the Makefile",
             make_rules_head(*layout));
}

bool workspace_open(const Options *options, bool generate_first, Workspace *workspace)
{
    *workspace = (Workspace){.start = path_cwd(), .is_wrapper = options->wrapper};
    BuildFolder *folder = &workspace->folder;
    build_id_start();
    if (!build_folder_load(options_build(options), folder))
        return false;
    if (workspace->is_wrapper) {
        folder->layout = wrapper_layout_at(options->wrapper);
    } else if (generate_first && !means_description(options) && !file_exists(options_description(options))) {
        return fail("there is no description at %s, and no build here has been through the nvcc wrapper",
                    options_description(options)) ||
               hint("`cuninja init` writes one, and -f names another file") ||
               hint("or clean your own build, and run it under `cuninja exec`");
    } else if (generate_first) {
        const GenRequest given = options_gen_request(options);
        if (!generate(&(GenRequest){.description = given.description, .build = given.build}, GEN_IF_NEEDED,
                      folder))
            return false;
    } else if (!folder->description) {
        return fail("nothing has been built in %s", options_build(options)) ||
               hint("run `cuninja build`, or your own build under `cuninja exec`; -B names another folder");
    } else {
        folder->layout = layout_for_build(path_folder(folder->description), options_build(options));
    }
    if (!folder_enter(folder->layout.root))
        return false;
    if (workspace->is_wrapper)
        look_after_wrapper(options, workspace);
    workspace->units = manifest_read(&folder->layout, NULL);
    return true;
}

bool workspace_build(const Workspace *workspace, StrList paths)
{
    if (workspace->is_wrapper || !paths.count)
        return true;
    // The commands that mend an orphan need the compiler's PTX, so it must not stop these steps.
    (void)orphans_are_news(&workspace->folder.layout);
    BackendRun run = {.output = OUTPUT_CAPTURE_BOTH};
    EACH (path, paths)
        ADD(&run.targets, layout_from_build(&workspace->folder.layout, *path));
    return backend_run(&workspace->folder, run);
}

const char *workspace_shown(const Workspace *workspace, const char *path)
{
    return path_local(workspace->start, path_join(workspace->folder.layout.root, path));
}
