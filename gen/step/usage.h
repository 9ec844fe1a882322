// The figures that a build records beside each cubin, for `cuninja report`.
#pragma once

#include "binary/cubin.h"

typedef struct {
    const char *build; // the id of the build that wrote it; NULL if there is no record
    CubinUsage now, before;
} UsageRecord;

const char *usage_path(const char *cubin);
bool usage_record(const char *cubin, const CubinUsage *usage);
// Takes the figures from the cubin alone.
bool usage_record_linked(const char *cubin);
UsageRecord usage_read(const char *cubin);
const FunctionUsage *usage_find(const CubinUsage *usage, const char *name);
