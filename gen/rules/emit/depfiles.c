#include "rules/emit/depfiles.h"

#include "rules/emit/emit.h"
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
    StrList words = {0};
    EACH (name, names)
        ADD(&words, depfile_word(*name));
    return str_format("x: %s\n", list_join(words, " "));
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

const char *depfile_word(const char *path)
{
    Buffer word = {0};
    buffer_add_escaped(&word, double_dollars(path), " #", '\\');
    return buffer_text(&word);
}
