#include "workspace/tools.h"

#include "base/file.h"
#include "base/path.h"
#include "model/project/document.h"

bool tools_find(const Query *query, StrList defines, const char *cache_folder, BuildFolder *folder,
                Toolchain *toolchain)
{
    if (!build_folder_load(query_build(query), folder))
        return false;
    const StrList fresh = defines_apply(folder->defines, defines, (StrList){0});
    const char *path = query_description(query);
    if (!query->file && !file_exists(path))
        return tools_choose(NULL, folder->defines, cache_folder, toolchain);
    Document document;
    folder->layout = layout_for_build(path_folder(path), query_build(query));
    Scope scope = {&document, &folder->layout, .remembered = cJSON_CreateObject()};
    if (!document_read(path, path, &document) || !document_validate(&document))
        return false;
    FOLDER_VISIT(visit, folder->layout.root);
    return visit.is_inside && scope_declare(&scope, folder->defines, fresh) &&
           tools_choose(&scope, folder->defines, cache_folder, toolchain);
}
