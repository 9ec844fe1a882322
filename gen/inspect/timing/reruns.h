// The last part of `cuninja verify`: the whole command runs on both sides, and its output may show a fault in
// a launch that was not checked.
#pragma once

#include "inspect/timing/against.h"

typedef struct {
    Outcome outcome;     // identical also if nothing speaks against your code
    const char *why_not; // the output was not compared, or NULL
    Comparison comparison;
    Experiment experiment;
} Reruns;

// For a verification that has passed. False only if it is interrupted.
bool reruns_take(const VerifyRequest *request, const Verification *verification, Reruns *reruns);
bool reruns_check(const Reruns *reruns, Side side);
