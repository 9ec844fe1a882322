// Has Make remake a target whose recipe compiles a source into some other file.
#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/make_rules.h"
#include "adopt/wrapper/make_target.h"
#include "base/file.h"
#include "base/path.h"

static const char *for_make(const Layout *layout, const char *path)
{
    return path_local(makes_folder(), path_join(layout->root, path));
}

bool make_target_watch(const Layout *layout, const char *key, const char *source, StrList files)
{
    if (!make_target())
        return true;
    IndirectRules rules = {make_target(), for_make(layout, key), for_make(layout, source), {0}};
    EACH (path, files)
        ADD(&rules.files, for_make(layout, *path));
    if (str_equal(makes_folder(), layout->root))
        return make_rules_write_indirect(layout, &rules);
    // nvcc needs nothing of Make's folder, so a failure there is not the compile's.
    FOLDER_VISIT(visit, makes_folder());
    if (!visit.is_inside)
        return true;
    Layout makes = wrapper_layout();
    if (wrapper_prepare_folder(&makes))
        (void)make_rules_write_indirect(&makes, &rules);
    return true;
}
