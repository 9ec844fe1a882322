#include "formats/ptx/scan.h"

#include <string.h>

// What follows the next `directive`, or NULL.
static const char *after(const char *text, const char *directive)
{
    const char *at = strstr(text, directive);
    return at ? at + strlen(directive) : NULL;
}

bool ptx_has_version(const char *text)
{
    return after(text, ".version");
}

const char *ptx_banner(const char *text)
{
    const char *version = strstr(text, "\n.version");
    return version ? str_copy(text, (size_t)(version - text)) : NULL;
}

const char *ptx_target(const char *text)
{
    const char *target = after(text, "\n.target ");
    return target ? str_copy(target, strcspn(target, ", \n")) : NULL;
}

StrList ptx_source_files(const char *text)
{
    StrList paths = {0};
    while ((text = after(text, "\n\t.file\t")) && (text = after(text, "\"")))
        ADD(&paths, str_copy(text, strcspn(text, "\"")));
    return paths;
}

bool ptx_has_indirect_call(const char *text)
{
    return after(text, ".callprototype") || after(text, ".calltargets");
}

Bytes ptx_next_kernel(const char **rest)
{
    const char *name = after(*rest, ".entry");
    if (!name)
        return (Bytes){0};
    *rest = name + strspn(name, " \t\r\n");
    return (Bytes){*rest, strcspn(*rest, "( \t\r\n")};
}
