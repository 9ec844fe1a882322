// The kernels of one side, each with all that it calls and reads, and how those of two sides compare.
#pragma once

#include "inspect/diff/image.h"

typedef struct {
    const CodeImage *image;
    ImagePiece *piece;
} KernelFunction;

typedef struct {
    const CodeImage *image;
    const char *symbol, *name;
    size_t figures[USAGE_COUNT]; // for relocatable code, with those of the functions that it calls
    bool spills_unknown;
    bool is_variable;        // a __constant__ or __device__ one, which has no figures
    const char *code, *data; // digests
    bool reads_by_index;
    VEC(KernelFunction) functions; // its own first
} SideKernel;

typedef VEC(SideKernel) SideKernels;

// Also the named variables.
SideKernels kernels_of(CodeImages images);
// Stands for one function's code and data. NULL if it has no section in the cubin.
const char *function_digest(Bytes cubin, const char *symbol);

typedef enum { KERNEL_SAME, KERNEL_CHANGED, KERNEL_ADDED, KERNEL_REMOVED } KernelChange;

typedef struct {
    KernelChange change;
    const SideKernel *before, *after; // one is NULL if it was added or removed
    bool is_data_only;                // its code is the same
    bool is_unsure; // it indexes __constant__ data, and nothing tells whether that is the data that changed
} KernelDiff;

typedef VEC(KernelDiff) KernelDiffs;

// The worst first. A variable gets a row only if it has changed, and no kernel's row stands for that.
KernelDiffs kernels_diff(SideKernels before, SideKernels after);
// The newer one, if there is one.
const SideKernel *diff_kernel(const KernelDiff *diff);
// 0 for a side that lacks the kernel.
size_t diff_figure(const SideKernel *kernel, size_t figure);
// Fails if a kernel has more spills or stack than before, or is new and spills.
bool kernels_check(KernelDiffs diffs);
