// `cuninja verify`: runs a command, saves the first launches of each changed kernel, and replays them on both
// sides.
#pragma once

#include "inspect/verify/session.h"

typedef struct {
    Results results;
    ProcessSpec command;
    ProcessResult process;
    bool was_interrupted;
    Side side;
    KernelPairs pairs;
    StrList built; // as in Session
} Verification;

// False only if there is no verdict.
bool verify_command(const VerifyRequest *request, Verification *verification);
// Notes a gain for the kernel's pin, if that is over the compiler's code and its results pass. Returns
// whether the pin exists already.
bool verification_note_gain(const Verification *verification, const char *symbol, double speedup);
// Fails, with a summary, unless all of the results pass.
bool results_check(Results results, Side side);
// The same, and unless the command has passed.
bool verification_check(const Verification *verification);
