#include "model/project/macros.h"

#include <string.h>

static Macro *macro_named(Macros *macros, const char *name)
{
    EACH (macro, *macros)
        if (str_equal(macro->name, name))
            return macro;
    PUSH(macros, {.name = name});
    return &LAST(*macros);
}

bool macros_add(Macros *macros, const char *flag)
{
    const char *definition = str_after(flag, "-D");
    const char *text = str_or(definition, str_after(flag, "-U"));
    if (!text || !*text)
        return false;
    Macro *macro = macro_named(macros, str_copy(text, strcspn(text, "=(")));
    macro->definition = definition;
    if (!definition)
        macro->is_undefined = true;
    return true;
}

StrList macro_flags(Macro macro)
{
    StrList flags = LIST(str_concat("-U", macro.name));
    if (macro.definition)
        ADD(&flags, str_concat("-D", macro.definition));
    return flags;
}
