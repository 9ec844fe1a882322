// "Must this run?", for every kind of build. The records give the answer. The nvcc wrapper asks for it. Ninja
// and Make are told by a stamp, without which a step runs; see audit.h.
#pragma once

#include "rules/emit/backends.h"
#include "rules/fresh/tracker.h"

// In place of the command's fingerprint, for a step that another step runs. No back end knows of it.
#define NESTED_STEP "nested"

// For the work whose record is at `record_path`.
bool must_run(const Layout *layout, const char *record_path, const char *command);

// Before a step's tools run. Its first output names it.
bool stamp_revoke(const Layout *layout, const char *output);
// After they have succeeded: the depfile, the record and the stamp. `backend` is NULL for the nvcc wrapper.
bool step_conclude(Tracker *tracker, const char *output, const Backend *backend, const char *command);
