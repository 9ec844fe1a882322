// A comparison of two builds, for a terminal, for a pull request's comment, and as JSON.
#pragma once

#include "base/json.h"
#include "inspect/diff/gather.h"
#include "inspect/sass/code_change.h"

// Of a kernel, or of a function that it calls in relocatable code.
typedef struct {
    const KernelDiff *kernel;
    const char *title;
    CodeChange change;
} FunctionChange;

typedef VEC(FunctionChange) FunctionChanges;

// Disassembles the functions that differ.
bool diff_code(KernelDiffs kernels, bool counts_registers, FunctionChanges *changes);

// With a `width` other than 0, names are shortened to fit it.
const char *diff_text(const BuildDiff *diff, FunctionChanges code, size_t width, bool has_colour);
const char *diff_markdown(const BuildDiff *diff, FunctionChanges code);
cJSON *diff_json(const BuildDiff *diff);
bool diff_is_empty(const BuildDiff *diff);
