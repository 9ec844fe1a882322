// One function's source, PTX and machine code, and which lines belong together.
#pragma once

#include "inspect/report/sass.h"
#include "inspect/view/source_lines.h"
#include "workspace/one_function.h"

typedef struct {
    PtxLines ptx;
    SassListing sass;
    VEC(const PtxLine *) origins; // for each line of that; NULL where it has none
} CodeMap;

// `cubin` is the build's, or empty if there is none. The lines have no places yet.
bool code_map_make(const PtxFunction *function, Bytes cubin, CodeMap *map);

// The PTX or the machine code of each occurrence, with the source's lines as comments between them. Each
// starts with a heading if there are several, and machine code always.
bool listings_with_source(const OneFunction *found, bool as_machine_code, StrList *listings);
// Its lines, from the first on; none if it cannot be read. `cache` starts zeroed.
StrList source_text(Map *cache, const char *path);
