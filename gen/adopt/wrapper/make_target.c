#include "adopt/wrapper/make_target.h"

#include "adopt/wrapper/make_flags.h"
#include "base/path.h"
#include "base/program.h"
#include "rules/emit/make_syntax.h"

#include <stdlib.h>

const char *makes_folder(void)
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
