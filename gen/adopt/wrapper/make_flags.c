#include "adopt/wrapper/make_flags.h"

#include "base/hash.h"
#include "base/identity.h"
#include "base/program.h"
#include "formats/make_args.h"

#include <stdlib.h>
#include <string.h>

static MakeArgs options(void)
{
    return make_args_inherited(str_or(environment_get("MAKEFLAGS"), ""));
}

bool make_has_flag(char letter)
{
    const MakeArgs args = options();
    return strchr(buffer_text(&args.switches), letter);
}

const char *make_option(const char *name)
{
    const StrList words = options().long_options;
    const char *value = NULL;
    EACH (word, words)
        value = str_or(str_after(*word, str_format("--%s=", name)), value);
    return value;
}

Map make_environment(const char *names)
{
    const StrList settings = process_strings(build_driver(), "environ");
    Map variables = {0};
    EACH (setting, settings) {
        const char *name = str_copy(*setting, strcspn(*setting, "="));
        if (str_among(name, names) && !str_equal(*setting + strlen(name), "="))
            map_put(&variables, name, hash_name(*setting));
    }
    return variables;
}

unsigned long make_level(void)
{
    return strtoul(str_or(environment_get("MAKELEVEL"), "0"), NULL, 10);
}
