// The loops of a function's machine code, and what kinds of instruction they hold.
#pragma once

#include "base/list.h"

typedef enum {
    KIND_TENSOR,
    KIND_FLOAT,
    KIND_DOUBLE,
    KIND_SPECIAL, // transcendental functions and conversions
    KIND_INTEGER,
    KIND_GLOBAL,
    KIND_SHARED,
    KIND_LOCAL,
    KIND_CONSTANT,
    KIND_SYNC,
    KIND_BRANCH,
    KIND_MOVE,
    KIND_OTHER,
    KIND_COUNT
} InstructionKind;

extern const char *const instruction_kind_names[KIND_COUNT];

// From a label to the last jump back to it.
typedef struct {
    const char *label;
    size_t first, last; // among the lines
    size_t depth;       // 1 for an outermost one
    size_t instructions, counts[KIND_COUNT];
} SassLoop;

typedef VEC(SassLoop) SassLoops;

// These take lines as sass_read gives them.
bool sass_is_label(const char *line);
InstructionKind instruction_kind(const char *line);
// In the order of their labels.
SassLoops sass_loops(StrList lines);
