// The fatbins that a build would have with another side's device code. No output of the build is touched.
#pragma once

#include "base/map.h"
#include "inspect/sides/side.h"

typedef struct {
    const char *label; // for messages
    Bytes yours, other;
    StrList functions;        // the symbols in which the two differ
    const char *why_not;      // NULL if it can be swapped; else there are no fatbins
    bool has_unknown_callers; // code that `functions` does not name may call a changed function
    StrList unmatched;        // kernels that the other side lacks, or has with other parameters
} Swap;

typedef VEC(Swap) Swaps;

// The units that have an edit or a pin, as far as a quick look tells.
Units baseline_touched(const Layout *layout, Units units);
// Adds one for each fatbin that differs. The process is in the workspace's root; `scratch` is a folder to
// work in.
bool baseline_add(const Workspace *workspace, Side side, const char *scratch, Swaps *swaps);

// baseline_link.c. Turns those of relocatable code into those of the device links that take it. `callers` are
// the kernels of any file that a changed function bears on.
bool baseline_add_links(const Workspace *workspace, Swaps relocatable, StrList callers, const char *scratch,
                        Swaps *swaps);
