// What several runs of two versions have left in one buffer, and whether that counts as the same.
#pragma once

#include "inspect/replay/element.h"

enum { PAGE_BYTES = 1 << 16 };

// The bytes of an allocation after a run. Runs may share a page, which then needs no look.
typedef const char *const *Pages;
typedef VEC(Pages) Runs;

// An element may be off by atol + rtol * |the other side's value|. With both at 0, no bit may differ.
typedef struct {
    double rtol, atol;
} Tolerance;

// A part of an allocation.
typedef struct {
    const char *label;
    size_t region;
    size_t begin, end; // `begin` is a multiple of the element's size
    size_t origin;     // where element 0 lies; a multiple too
    ElementType type;
    bool is_named;  // by the user. Otherwise integers get no tolerance
    bool is_output; // the kernel stores there, and loads nothing
} BufferView;

typedef VEC(BufferView) BufferViews;

// The worst last.
typedef enum {
    OUTCOME_IDENTICAL,
    OUTCOME_TOLERATED,
    OUTCOME_NOISE, // the other side varies as much by itself
    OUTCOME_UNCHECKED,
    OUTCOME_DIFFERS,
    OUTCOME_RACE,
    OUTCOME_CRASH,
    OUTCOME_HANG,
    OUTCOME_COUNT
} Outcome;

// As in the JSON.
extern const char *const outcome_names[OUTCOME_COUNT];

bool outcome_passes(Outcome outcome);

typedef struct {
    Outcome outcome;
    size_t elements, new_nans; // that differ, in any of your runs, from the other side's first
    int64_t first;             // from the origin
    uint64_t your_bits, other_bits;
    double absolute, relative; // the largest errors
    size_t noisy;              // elements that differ among the other side's runs
    double noise;              // by at most this
    bool is_reordered;         // all runs have the same values, in other places
} BufferDifference;

// Each side has at least one run.
BufferDifference buffer_compare(const BufferView *view, Runs other, Runs yours, Tolerance tolerance);
