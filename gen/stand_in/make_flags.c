#include "stand_in/make_flags.h"

#include "base/program.h"

#include <string.h>

// The variables of the command line follow a "--".
static StrList options(void)
{
    StrList words = environment_list("MAKEFLAGS", " ");
    words.count = list_find(words, "--");
    return words;
}

bool make_has_flag(char letter)
{
    const StrList words = options();
    return words.count && !strpbrk(words.items[0], "-=") && strchr(words.items[0], letter);
}

const char *make_option(const char *name)
{
    const StrList words = options();
    const char *value = NULL;
    EACH (word, words)
        value = str_or(str_after(*word, str_format("--%s=", name)), value);
    return value;
}
