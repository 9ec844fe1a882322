// What preprocessed source amounts to, so that a change which cannot matter is seen not to.
#pragma once

#include "base/list.h"

typedef struct {
    const char *exact;  // with the place of each token
    const char *tokens; // with none
    bool places_matter; // the source asks where it stands, or is built for debugging
} Digest;

// Blocks under "#if 0", where cudafe++ leaves the device code, count in neither.
Digest digest_source(Bytes text);
// Whether a compiler with these arguments writes lines or columns into its output.
bool flags_record_places(StrList argv);
