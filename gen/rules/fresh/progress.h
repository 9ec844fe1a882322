// "[3/9]" for a back end that does not count its steps. It is only shown, so no failure here stops a build.
#pragma once

#include "base/layout.h"

// After an audit. The total is the default targets' steps that lack a stamp, and all that follow from them.
void progress_start(const Layout *layout);
// Counts one more step: "[3/9] ", or "" if no total is known.
const char *progress_next(const Layout *layout);
