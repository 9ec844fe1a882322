#include "adopt/wrapper/make_target.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/make_flags.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "rules/emit/make_syntax.h"

#include <stdlib.h>

static const char *makes_folder(void)
{
    return environment_get("CUNINJA_WATCHED");
}

const char *make_recipe_target(void)
{
    char *rest = NULL;
    const unsigned long level = strtoul(str_or(environment_get("CUNINJA_RECIPE"), ""), &rest, 10);
    // A sub-make that does not read deps.mk hands on its parent's value.
    const bool is_current = make_level() == level + 1;
    if (!is_current || rest[0] != ':' || !rest[1])
        return NULL;
    return rest + 1;
}

const char *make_target(void)
{
    return makes_folder() ? make_recipe_target() : NULL;
}

const char *make_target_for(const Layout *layout, const char *output)
{
    const char *target = make_target();
    if (!target || !str_equal(makes_folder(), layout->root))
        return NULL;
    const bool is_same = str_equal(path_name(target), path_name(output)) &&
                         str_equal(path_real(path_folder(target)), path_real(path_folder(output)));
    return is_same && make_expresses(target) && make_expresses(output) ? target : NULL;
}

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
    if (!folder_enter(makes_folder()))
        return true;
    Layout makes = wrapper_layout();
    if (wrapper_prepare_folder(&makes))
        (void)make_rules_write_indirect(&makes, &rules);
    return folder_enter(layout->root);
}
