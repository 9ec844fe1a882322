// The verdict on one launch, or on a kernel that had none. It is a JSON object, in the form that `--json`
// prints, since that is also how it comes back from the replay.
#pragma once

#include "base/json.h"
#include "inspect/replay/capture.h"
#include "inspect/replay/compare.h"

typedef VEC(cJSON *) Results;

// `reason` may be NULL.
cJSON *result_new(const char *symbol, Outcome outcome, const char *reason);
// The recorded error, on one line, as a reason.
const char *error_as_reason(void) NEVER_NULL;
// Starts as identical.
cJSON *result_for_launch(const Capture *capture);
Outcome result_outcome(const cJSON *result);
// Keeps the worse outcome, with its reason.
void result_worsen(cJSON *result, Outcome outcome, const char *reason);
void result_add_buffer(cJSON *result, const BufferView *view, const BufferDifference *difference);

// The worst of those of `symbol`, or of all if that is NULL. OUTCOME_UNCHECKED if there is none.
Outcome results_outcome(Results results, const char *symbol);
// Whether the kernel was identical each time, and had no tolerance.
bool results_are_exact(Results results, const char *symbol);
// `other` is the other side's title.
const char *results_text(Results results, const char *other, size_t width) NEVER_NULL;
