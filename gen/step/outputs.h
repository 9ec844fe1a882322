// Running a step's tools, installing what they wrote, and knowing when they need not run.
#pragma once

#include "base/process.h"
#include "step/step.h"

bool tool_run(StrList argv);
// Prints what the tool says, with `shown` for `hidden` (pairs of paths), and returns it.
ProcessResult tool_run_captured(StrList argv, StrList hidden_and_shown);
StrList with_launcher(const Step *step, StrList argv);
// NVIDIA's tools split their arguments at commas and drop quotes, so they get links to such paths.
// Rewrites `argv`, and adds a pair for each link.
bool link_hard_paths(Step *step, StrList paths, StrList *argv, StrList *hidden_and_shown);

// Moves each draft over its output, unless the two are the same.
bool outputs_install(const Step *step, const char *tool);
// `key` stands for all that decides the outputs. True if the last run had this key, and its outputs are
// intact.
bool outputs_are_current(const Step *step, const char *key);
bool outputs_remember(const Step *step, const char *key);
// The dependencies that the last run remembered.
StrList remembered_dependencies(const Step *step);
// A key of the tools, `argv` and the content of `files`.
const char *key_of(const Step *step, StrList argv, StrList files);
