// The two versions of each kernel that is to be compared.
#pragma once

#include "edits/pins/kernel_pins.h"
#include "inspect/replay/job.h"
#include "inspect/verify/kernel_code.h"

typedef struct {
    const char *symbol;
    ImageScope scope;
    const Unit *unit;
    KernelCode code[VERSION_COUNT];
    const char *why_not; // they cannot be compared
    bool is_changed;
    KernelPins pins;
} KernelPair;

typedef VEC(KernelPair) KernelPairs;

typedef enum {
    CHOOSE_CHANGED,
    CHOOSE_ANY,
    CHOOSE_ANY_ALONE, // with no other side
} KernelChoice;

typedef struct {
    Side side;
    KernelChoice choice;
    const char *name; // as --kernel has it; NULL for all
} PairQuery;

typedef struct {
    KernelPairs pairs;  // copies that have the same code on both sides are one
    UnitImages present; // all of the scope
    StrList known;      // the symbols that were looked at
    StrList unfit;      // the labels of sources that may differ, and have no machine code for this GPU
} PairSearch;

// Adds to `search`.
bool kernel_pairs_find(const ImageScope *scope, PairQuery query, PairSearch *search);
