// A run of -D and -U flags, in a form that no longer depends on their order: "defines" and the lists of flags
// reach the compilers apart.
#pragma once

#include "base/list.h"

typedef struct {
    const char *name;
    const char *definition; // the last, as in "N=3"; NULL if a -U follows it
    bool is_undefined;      // at some point, which a definition needs if the compiler has one of its own
} Macro;

typedef VEC(Macro) Macros;

// `flag` is as in "-DN=3" or "-UN". False for any other.
bool macros_add(Macros *macros, const char *flag);
// The flags for a macro that `is_undefined`. Any other is an item of "defines".
StrList macro_flags(Macro macro);
