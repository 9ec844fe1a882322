// Line information for an edited function.
#pragma once

#include "base/str.h"

// `edited` with the line information and debug labels of `model` in place of its own.
// The module's debug sections name those labels, so each is written exactly once.
const char *line_info_transfer(Bytes edited, Bytes model);
