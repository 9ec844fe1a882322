// Which runs a timing takes, in which order, and what must hold for its result to count.
#pragma once

#include "inspect/timing/baseline.h"
#include "inspect/timing/comparison.h"
#include "inspect/timing/recorder.h"
#include "inspect/timing/tables.h"

typedef struct {
    const Recorder *recorder;
    StrList command;
    size_t runs;        // or pairs of them; 0 for the default
    const char *filter; // of kernels' names; may be NULL
} Experiment;

typedef struct {
    TimedRun last;
    size_t runs;
    KernelTimes times; // of all runs together, and not filtered
    StrList modules;
    bool is_partial; // some launches may be missing
} Measurement;

// Stops at the first run that fails, which still counts.
bool experiment_measure(const Experiment *experiment, OutputMode mode, Measurement *result);
// Fails if none is left.
bool experiment_filter(const Experiment *experiment, KernelTimes *times);
// Times one program of a sweep. If that fails, it gets a fault, and the error and `output` say more. False if
// the other programs would fail too.
bool experiment_enter_contender(const Experiment *experiment, Contender *contender, const char **output);

typedef struct {
    KernelComparisons kernels;
    OutputComparison output;
    size_t pairs;
    int edited_status, compilers_status; // of the first pair in which a run has failed
} Comparison;

// Runs the command on the edited code and on the compiler's, in turns. `swapper` is the library that puts
// either into the program, and `folder` is for the fatbins that it reads.
bool experiment_compare(const Experiment *experiment, Swaps swaps, const char *swapper, const char *folder,
                        Comparison *result);
// Fails unless the command passed on both.
bool comparison_check_status(const Experiment *experiment, const Comparison *comparison);
