// Running a step's tools, and installing what they wrote.
#pragma once

#include "base/process.h"
#include "run/step/run.h"

bool step_is_verbose(const Run *run);
bool tool_run(StrList argv);
// With `shown` for `hidden`, which are pairs of paths.
const char *with_shown_paths(const char *text, StrList hidden_and_shown) NEVER_NULL;
// Prints what the tool says, with those paths, and returns it.
ProcessResult tool_run_captured(StrList argv, StrList hidden_and_shown);
// Runs another step of the same build folder, given by its arguments.
bool step_run_other(const Run *run, StrList arguments);
StrList with_launcher(const Run *run, StrList argv);
// A link to `path` that lasts for this try. NULL on failure.
const char *temporary_link(Run *run, const char *path, const char *name);
// NVIDIA's tools split their arguments at commas and drop quotes, so they get links to such paths.
// Rewrites `argv`, and adds a pair for each link.
bool link_hard_paths(Run *run, StrList paths, StrList *argv, StrList *hidden_and_shown);

// The files that the step's arguments name, and that it needs no telling of.
StrList step_own_files(const Step *step);
// For tracker_can_skip: the tools, the command and the files that it names, `parts`, and the content of
// `files`.
const char *step_key(const Run *run, StrList parts, StrList files);

// Moves each temporary over its output, unless the two are the same.
bool temporaries_install(StrList outputs, const char *tool);
// The same for all outputs of the step.
bool outputs_install(const Run *run, const char *tool);
// The same where the first is a cubin, whose disassembly goes if it changes.
bool cubin_install(const Run *run, const char *tool);
