#include "rules/emit/make_syntax.h"

#include "base/diag.h"
#include "rules/emit/emit.h"

#include <string.h>

#define INEXPRESSIBLE "%;=|*?[]\\"

bool make_expresses(const char *path)
{
    // A name that ends in a parenthesis is a member of an archive.
    return !strpbrk(path, INEXPRESSIBLE "\t") && !str_has_control(path) && !str_ends(path, ")") &&
           !str_ends(path, " ") && !str_ends(path, "&") && *path != '~';
}

bool make_refuse(const char *path)
{
    return fail("Make cannot express the path \"%s\"", path) ||
           hint("rename it, or use Ninja: Make takes none of %s in a path, and no ) at its end",
                INEXPRESSIBLE);
}

const char *make_path(const char *path)
{
    return str_escape(double_dollars(path), " #:");
}

const char *make_build_path(const char *path)
{
    return *path == '/' ? make_path(path) : str_concat("$(cuninja_b)", make_path(path));
}

const char *make_build_paths(StrList paths)
{
    StrList words = {0};
    EACH (path, paths)
        ADD(&words, make_build_path(*path));
    return list_join(words, " ");
}

const char *make_argument(const char *escaped)
{
    if (!strpbrk(escaped, ",()"))
        return escaped;
    Buffer argument = {0};
    for (; *escaped; escaped++) {
        if (strchr(",()", *escaped))
            buffer_format(&argument, "${cuninja_%x}", (unsigned)*escaped);
        else
            buffer_add_char(&argument, *escaped);
    }
    return buffer_text(&argument);
}

const char *make_force_if_missing(const char *path)
{
    return str_format(" $(if $(wildcard %s),,cuninja_force)", make_argument(make_path(path)));
}
