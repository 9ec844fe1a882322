// `cuninja time --against`: verifies the changed kernels, times a command on both sides, and judges the two.
#pragma once

#include "inspect/timing/experiment.h"
#include "inspect/verify/verify.h"

typedef struct {
    Query query;
    BackendRun build;
    StrList built; // the targets of the command; none if it is no target that the caller has built
    Side side;
    const double *rtol, *atol, *min_speedup; // NULL if not given
} AgainstRequest;

typedef struct {
    Results results;        // of the kernels that the filter keeps
    const char *unverified; // why there are none, or NULL
    Comparison comparison;  // has no pairs if your code crashes or hangs
    bool has_gain_for_pin;  // a gain was noted for a pin that exists
} AgainstOutcome;

// Finds the fatbins of both sides. `scratch` is a folder to work in.
bool against_find_swaps(const AgainstRequest *request, const char *scratch, SwapPlan *plan);
// False only if there is nothing to show.
bool against_run(const AgainstRequest *request, const Experiment *experiment, AgainstOutcome *outcome);
// Fails if the results or the exit status differ, for a likely race, or for too small a gain. A kernel that
// could not be verified fails only where a gain is asked for.
bool against_check(const AgainstRequest *request, const Experiment *experiment,
                   const AgainstOutcome *outcome);
