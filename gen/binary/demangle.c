#include "binary/demangle.h"

#include <stdlib.h>
#include <string.h>

// From the C++ runtime library.
char *cxa_demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

// Relocatable code names a static function "__nv_static_<length>_<module id>_<name>".
static const char *without_module(const char *symbol)
{
    const char *length = str_after(symbol, "__nv_static_");
    if (!length)
        return symbol;
    char *rest = NULL;
    const size_t size = strtoul(length, &rest, 10) + 2;
    return size < strlen(rest) ? rest + size : symbol;
}

const char *demangle(const char *symbol)
{
    symbol = without_module(symbol);
    if (!str_starts(symbol, "_Z"))
        return symbol;
    char *name = cxa_demangle(symbol, NULL, NULL, NULL);
    if (!name)
        return symbol;
    const char *readable = str_copy(name, strlen(name));
    free(name);
    return readable;
}
