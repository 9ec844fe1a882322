// A heavy step's share of the memory: it waits for room, and runs once more, alone, if the kernel kills its
// compiler.
#pragma once

#include "run/step/kinds.h"

bool run_within_memory(Run *run, StepBody *body);
