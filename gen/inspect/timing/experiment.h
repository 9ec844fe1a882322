// Which runs a timing takes, in which order, and what must hold for its result to count.
#pragma once

#include "inspect/timing/baseline.h"
#include "inspect/timing/outputs.h"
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
    Samples busy;     // of each run: for how long the GPU runs kernels that the filter keeps
    StrList left_out; // see timed_run_name_left_out
    bool is_partial;
} Measurement;

// Stops at the first run that fails, which still counts.
bool experiment_measure(const Experiment *experiment, OutputMode mode, Measurement *result);
bool experiment_refuse_filter(const Experiment *experiment);
// Fails if none is left.
bool experiment_filter(const Experiment *experiment, KernelTimes *times);
// Times one program of a sweep. If that fails, it gets a fault, and the error and `output` say more. False if
// the other programs would fail too.
bool experiment_enter_contender(const Experiment *experiment, Contender *contender, const char **output);

typedef struct {
    KernelComparisons kernels;
    OutputComparison output;
    size_t pairs;
    int your_status, other_status; // of the first pair in which a run has failed
    StrList left_out;
} Comparison;

typedef struct {
    Side side;
    Swaps swaps;
    const char *swapper; // the library that puts either side into the program
    const char *folder;  // for the fatbins that it reads
} SwapPlan;

// trial.c. Runs the command on your code and on the other side's, in turns.
bool experiment_compare(const Experiment *experiment, const SwapPlan *plan, Comparison *result);
// Fails unless the command passed on both, and its output shows no race.
bool comparison_check(const Experiment *experiment, Side side, const Comparison *comparison);
