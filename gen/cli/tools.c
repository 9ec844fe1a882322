#include "cli/tools.h"

#include "base/file.h"
#include "base/path.h"
#include "inspect/timing/helper.h"
#include "model/project/shape.h"

bool tools_find(const Options *options, const char *cache_folder, BuildFolder *folder, Toolchain *toolchain)
{
    if (!build_folder_load(options_build(options), folder))
        return false;
    const StrList fresh = defines_apply(folder->defines, options->defines, (StrList){0});
    const char *path = options_description(options);
    if (!options->file && !file_exists(path))
        return tools_choose(NULL, folder->defines, cache_folder, toolchain);
    const char *start = path_cwd();
    Document document;
    folder->layout = layout_for_build(path_folder(path), options_build(options));
    Scope scope = {&document, &folder->layout, .remembered = cJSON_CreateObject()};
    const bool ok = document_read(path, path, &document) && shape_check(&document) &&
                    folder_enter(folder->layout.root) && scope_declare(&scope, folder->defines, fresh) &&
                    tools_choose(&scope, folder->defines, cache_folder, toolchain);
    return folder_enter(start) && ok;
}

bool tools_find_recorder(const Options *options, Recorder *recorder)
{
    const char *cache = timing_cache_folder();
    BuildFolder folder;
    Toolchain toolchain;
    return cache && tools_find(options, cache, &folder, &toolchain) && recorder_prepare(&toolchain, recorder);
}
