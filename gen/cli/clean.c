// `cuninja clean`. It reads no description and runs no tool, so it also works when those are broken.
#include "run/folder/clean.h"
#include "adopt/wrapper/folder.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "cli/options.h"

#include <stdio.h>

static bool without_build_folder(const Options *options)
{
    if (file_exists(query_description(&options->query))) {
        printf("nothing has been built in %s\n", query_build(&options->query));
        return true;
    }
    fail("%s is no build folder, and there is no description at %s", query_build(&options->query),
         query_description(&options->query));
    if (file_exists(wrapper_layout().build))
        hint("clean a build through the nvcc wrapper in its own way, as with `make clean`; edits stay");
    return hint("-B names another folder");
}

bool command_clean(const Options *options)
{
    BuildFolder folder;
    if (!build_folder_load(query_build(&options->query), &folder))
        return false;
    if (!folder.description)
        return without_build_folder(options);
    const Layout layout = layout_for_build(path_folder(folder.description), query_build(&options->query));
    Cleaned cleaned = {0};
    if (!folder_enter(layout.root) || !clean_build_folder(&layout, &cleaned))
        return false;
    EACH (path, cleaned.kept)
        printf("kept %s, which has changed since the build wrote it\n", *path);
    printf("removed %zu file%s; the editable PTX stays\n", cleaned.removed, cleaned.removed == 1 ? "" : "s");
    return true;
}
