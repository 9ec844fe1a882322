// A cicc step's quick way, where the command allows it: see run/draft/drafts.h.
#pragma once

#include "run/draft/halves.h"
#include "run/step/run.h"

typedef struct {
    Run *run;
    const char *editable;
    const char *key; // the step's, which stands for the source
    // Set by drafting_plan.
    bool is_chosen;
    const char *compiled; // the PTX of the last whole compile
    const char *callers_output;
    CiccHalves halves;
} Drafting;

Drafting drafting_open(Run *run, const char *key);
// A step whose draft is still there cannot be skipped.
bool drafting_has_draft(const Drafting *drafting);
bool drafting_plan(Drafting *drafting);
// After the front end has run. If NVVM has anything to say, this unsets `is_chosen`, and cicc must run whole.
bool drafting_finish(Drafting *drafting);
// After a whole compile has installed its outputs: removes the draft, and notes whether it was the same code.
bool drafting_retire(const Drafting *drafting);
// What drafts may leave beside the compiler's PTX.
StrList drafting_files(const char *compiled);
