// The figures that a build records beside each cubin, for `cuninja report`.
#pragma once

#include "formats/binary/cubin.h"

// What it takes to count the spills of a cubin that may have some.
typedef struct {
    StrList command; // ptxas and its flags; empty once the figures are known
    const char *ptx, *hash;
} SpillQuestion;

// Hashes of what ptxas made a cubin from, and of the cubin.
typedef struct {
    const char *setup, *ptx, *cubin;
    bool had_messages;
} CubinOrigin;

typedef struct {
    const char *build; // the id of the build that wrote it; NULL if there is no record
    CubinUsage now, before;
    SpillQuestion question;
    bool spills_were_unknown; // in `before`
    CubinOrigin origin;
} UsageRecord;

const char *usage_path(const char *cubin);
// Where a build keeps the cubin that it replaces, for `cuninja diff`.
const char *previous_cubin_path(const char *cubin);
// Call before the cubin is replaced.
bool previous_cubin_keep(const char *cubin);
// `old` is the record so far.
bool usage_record_assembled(const char *cubin, const UsageRecord *old, const CubinUsage *usage,
                            SpillQuestion question, CubinOrigin origin);
// Keeps the spills that have been added to `record`, for later reads.
bool usage_answer(const char *cubin, const UsageRecord *record);
// Takes the figures from the cubin alone.
bool usage_record_linked(const char *cubin, Bytes content);
UsageRecord usage_read(const char *cubin);
const FunctionUsage *usage_find(const CubinUsage *usage, const char *name);
