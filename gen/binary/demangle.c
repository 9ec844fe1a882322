#include "binary/demangle.h"

#include <stdlib.h>
#include <string.h>

// From the C++ runtime library.
char *cxa_demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

// Relocatable code names a static function "__nv_static_<length>_<module id>_<name>".
static const char *without_module(const char *symbol)
{
    const char *length = str_after(symbol, "__nv_static_");
    char *rest = NULL;
    const size_t size = length ? strtoul(length, &rest, 10) + 2 : 0;
    return rest && size < strlen(rest) ? rest + size : symbol;
}

const char *demangle(const char *symbol)
{
    symbol = without_module(symbol);
    char *name = str_starts(symbol, "_Z") ? cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    const char *readable = name ? str_copy(name, strlen(name)) : symbol;
    free(name);
    return readable;
}
