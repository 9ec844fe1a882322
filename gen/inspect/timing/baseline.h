// The fatbins that a build would have without its edits and pins. They are made of the compiler's PTX that
// the build folder keeps, and no output of the build is touched.
#pragma once

#include "base/map.h"
#include "model/unit/unit.h"

typedef struct {
    const char *label; // for messages
    Bytes edited, compilers;
    StrList functions;        // the symbols that the edits bear on
    const char *why_not;      // NULL if it can be swapped; else there are no fatbins
    bool has_unknown_callers; // code that `functions` does not name may call an edited function
} Swap;

typedef VEC(Swap) Swaps;

// The units that have an edit or a pin, as far as a quick look tells.
Units baseline_touched(const Layout *layout, Units units);
// Adds one for each fatbin that a program would load. `scratch` is a folder to work in.
bool baseline_add(const Layout *layout, Units units, const char *scratch, Swaps *swaps);

// baseline_link.c. Turns those of relocatable code into those of the device links that take it.
bool baseline_add_links(const Layout *layout, Units units, Swaps relocatable, const char *scratch,
                        Swaps *swaps);
