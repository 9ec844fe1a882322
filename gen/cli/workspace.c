#include "cli/workspace.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "folder/backend.h"
#include "folder/generate.h"
#include "stand_in/folder.h"
#include "unit/manifest.h"

// With -B, the folder alone decides. Without it, a description comes first.
static bool means_stand_in(const Options *options, const BuildFolder *folder, const Layout *stand_in)
{
    if (folder->description || options->file)
        return false;
    if (!file_exists(path_join(stand_in->root, manifest_path(stand_in, "."))))
        return false;
    return options->build || !file_exists(options_description(options));
}

bool workspace_open(const Options *options, bool generate_first, Workspace *workspace)
{
    *workspace = (Workspace){.start = path_cwd()};
    BuildFolder *folder = &workspace->folder;
    build_id_start();
    if (!build_folder_load(options_build(options), folder))
        return false;
    const Layout stand_in = options->build ? stand_in_layout_at(options->build) : stand_in_layout();
    workspace->is_stand_in = means_stand_in(options, folder, &stand_in);
    if (workspace->is_stand_in) {
        folder->layout = stand_in;
    } else if (generate_first) {
        if (!generate(&(GenRequest){.description = options->file, .build = options_build(options)},
                      GEN_IF_NEEDED, folder))
            return false;
    } else if (!folder->description) {
        return fail("nothing has been built in %s", options_build(options)) ||
               hint("run `cuninja build`; -B names another folder");
    } else {
        folder->layout = layout_for_build(path_folder(folder->description), options_build(options));
    }
    if (!folder_enter(folder->layout.root))
        return false;
    workspace->units = manifest_read(&folder->layout, NULL);
    return true;
}

bool workspace_build(const Workspace *workspace, StrList paths)
{
    if (workspace->is_stand_in || !paths.count)
        return true;
    BackendRun run = {.output = OUTPUT_CAPTURE_BOTH};
    EACH (path, paths)
        ADD(&run.targets, layout_from_build(&workspace->folder.layout, *path));
    return backend_run(&workspace->folder, run);
}

const char *workspace_shown(const Workspace *workspace, const char *path)
{
    return path_local(workspace->start, path_join(workspace->folder.layout.root, path));
}
