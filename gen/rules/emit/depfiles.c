#include "rules/emit/depfiles.h"

#include "formats/depfile.h"
#include "rules/emit/make_syntax.h"

#include <ctype.h>
#include <string.h>

bool ninja_depfile_holds(const char *name)
{
    for (; *name; name++)
        if (!isalnum((unsigned char)*name) && (unsigned char)*name < 0x80 &&
            !strchr("+,/_.~(){}%=@[]!- ", *name))
            return false;
    return true;
}

const char *ninja_depfile(StrList names)
{
    return depfile_text((Depfile){"x", names}, names.count);
}

// Under an including Makefile's .SECONDEXPANSION, a dollar sign would be expanded after all.
bool make_depfile_holds(const char *name)
{
    return make_expresses(name) && !strchr(name, '$');
}

const char *make_depfile(const char *stamp, StrList names)
{
    if (!names.count)
        return "\n";
    const char *list = make_build_paths(names);
    // The second rule lets Make go on when a header is gone.
    return str_format("%s: %s\n%s:\n", make_build_path(stamp), list, list);
}
