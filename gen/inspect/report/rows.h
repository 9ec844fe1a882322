// One row for each kernel and architecture, from what the builds recorded.
#pragma once

#include "formats/binary/cubin.h"
#include "model/unit/unit.h"

typedef struct {
    const char *target, *source_target, *source, *arch;
    const char *symbol, *name;
    const char *cubin;
    size_t now[USAGE_COUNT];
    size_t before[USAGE_COUNT]; // the same as `now`, unless the latest build changed it
    bool spills_unknown;        // device LTO makes the code where no ptxas -v sees it
    StrList uncounted;          // the cubins whose spills must be counted first
    bool has_new_code;          // the latest build changed the machine code
    bool is_edited, is_pinned;  // it, or a function or data that it uses
    bool is_outdated;           // the source or the PTX has changed since, and no build has caught up
    bool is_removed;            // each device link that takes its code has left it out
    StrList repeated_in;        // the binaries that hold this copy of it, and others
} ReportRow;

typedef VEC(ReportRow) ReportRows;

// For relocatable code, the figures are those after the device link, once there is one.
ReportRows report_rows(const Layout *layout, Units units);

// spills.c. Puts the counts of spills into the records of these cubins, as far as their PTX is still
// what was assembled.
bool spills_count(StrList cubins);
