#include "cli/workspace.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "folder/backend.h"
#include "folder/generate.h"
#include "stand_in/folder.h"

bool workspace_open(const Options *options, bool generate_first, Workspace *workspace)
{
    *workspace = (Workspace){.start = path_cwd()};
    BuildFolder *folder = &workspace->folder;
    build_id_start();
    if (!build_folder_load(options_build(options), folder))
        return false;
    const Layout stand_in = options->build ? stand_in_layout_at(options->build) : stand_in_layout();
    workspace->is_stand_in = !folder->description && !options->file &&
                             file_exists(path_join(stand_in.root, manifest_path(&stand_in, "."))) &&
                             (options->build || !file_exists(options_description(options)));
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
    BackendRun run = {.output = OUTPUT_CAPTURE_BOTH};
    EACH (path, paths)
        ADD(&run.targets, layout_from_build(&workspace->folder.layout, *path));
    return workspace->is_stand_in || !paths.count || backend_run(&workspace->folder, run);
}

const char *workspace_shown(const Workspace *workspace, const char *path)
{
    return path_local(workspace->start, path_join(workspace->folder.layout.root, path));
}
