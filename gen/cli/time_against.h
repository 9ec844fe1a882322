// `cuninja time --against compiler`.
#pragma once

#include "cli/options.h"

// Times the command after "--", or the program that the one operand names, on the edited code and on the
// compiler's own in turns, and prints a verdict for each kernel.
bool time_against_compiler(const Options *options);
