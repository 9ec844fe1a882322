// The functions that a command is about.
#pragma once

#include "edits/changes/change.h"

// A zeroed one chooses all.
typedef struct {
    Changes (*choose)(const void *context, Changes changes);
    const void *context;
} ChangeFilter;

static inline Changes changes_chosen(ChangeFilter filter, Changes changes)
{
    return filter.choose ? filter.choose(filter.context, changes) : changes;
}
