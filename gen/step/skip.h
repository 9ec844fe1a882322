// Knowing when a step's tools need not run.
#pragma once

#include "step/step.h"

// `key` stands for all that decides the outputs. True if the last run had this key, and its outputs are
// intact.
bool outputs_are_current(const Step *step, const char *key);
bool outputs_remember(const Step *step, const char *key);
// The dependencies that the last run remembered.
StrList remembered_dependencies(const Step *step);
// A key of the tools, `argv` and the content of `files`.
const char *key_of(const Step *step, StrList argv, StrList files);
