// Which runs a timing takes, in which order, and what must hold for its result to count.
#pragma once

#include "inspect/replay/results.h"
#include "inspect/timing/baseline.h"
#include "inspect/timing/outputs.h"
#include "inspect/timing/recorder.h"
#include "inspect/timing/tables.h"

typedef struct {
    const Recorder *recorder;
    StrList command;
    size_t runs;        // or pairs of them; 0 for the default
    const char *filter; // of kernels' names; may be NULL
    StrList settings;   // NAME=VALUE, for the runs on two sides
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
    bool was_interrupted; // set also if there is no comparison
} Comparison;

typedef struct {
    Side side;
    Swaps swaps;
    const char *folder; // for the fatbins that it reads
} SwapPlan;

// trial.c. Runs the command on your code and on the other side's, in turns.
bool experiment_compare(const Experiment *experiment, const SwapPlan *plan, Comparison *result);
// The same for the output alone: three runs, and more only while it may show a fault of your code. `results`
// are those of the verification.
bool experiment_compare_output(const Experiment *experiment, const SwapPlan *plan, Results results,
                               Comparison *result);
// Whether the output always differs, though the checked launches of all edited kernels gave the same bits.
bool comparison_belies(const Comparison *comparison, Results results);
// The error for that.
bool comparison_refuse_output(const Comparison *comparison, Side side);
// Fails unless the command passed on both, and its output shows no race.
bool comparison_check(const Experiment *experiment, Side side, const Comparison *comparison);
