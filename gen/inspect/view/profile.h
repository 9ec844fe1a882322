// What Nsight Compute has measured of one launch: stall samples for each instruction, and a few totals.
#pragma once

#include "inspect/report/sass.h"

typedef struct {
    const char *reason;
    size_t count;
} Stall;

typedef struct {
    size_t address; // from the kernel's start
    const char *text;
    size_t count;
    VEC(Stall) stalls;
} InstructionSamples;

typedef struct {
    const char *name, *value;
} ProfileMetric;

typedef struct {
    VEC(InstructionSamples) instructions; // by address
    VEC(ProfileMetric) metrics;
    const char *arch;   // of the GPU, such as "90"; NULL if it is not known
    const char *remark; // why there are no samples, or NULL
} Profile;

// From ncu's pages "source" and "raw", as CSV in base units.
Profile profile_parse(const char *source_page, const char *raw_page);
// NULL if there are none for that address.
const InstructionSamples *profile_at(const Profile *profile, size_t address);
// Whether it was taken of this code.
bool profile_fits(const Profile *profile, const SassListing *listing);
