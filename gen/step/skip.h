// Knowing when a step's tools need not run.
#pragma once

#include "step/run.h"

// `key` stands for all that decides the outputs. True if the last run had this key, and its outputs are
// intact.
bool outputs_are_current(const Run *run, const char *key);
bool outputs_remember(const Run *run, const char *key);
// The dependencies that the last run remembered.
StrList remembered_dependencies(const Run *run);
// A key of the tools, `argv` and the content of `files`.
const char *key_of(const Run *run, StrList argv, StrList files);
