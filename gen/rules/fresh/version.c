#include "rules/fresh/version.h"

#include "base/file.h"
#include "base/path.h"
#include "rules/emit/emit.h"

static const char *version_path(const Layout *layout)
{
    return layout_in_state(layout, "steps/version");
}

bool folder_has_this_version(const Layout *layout)
{
    return file_holds(version_path(layout), bytes_of(RULES_VERSION));
}

bool folder_take_this_version(const Layout *layout)
{
    if (folder_has_this_version(layout))
        return true;
    const char *steps = path_folder(version_path(layout));
    const StrList names = folder_names(steps);
    EACH (name, names)
        if (str_among(path_extension(*name), STAMP_EXTENSION " " DEPFILE_EXTENSION " .d") &&
            !file_remove(path_join(steps, *name)))
            return false;
    return file_replace(version_path(layout), bytes_of(RULES_VERSION));
}
