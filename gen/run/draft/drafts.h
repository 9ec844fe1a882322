// A draft is PTX for which NVVM has optimised only the changed kernels. It is valid code for the source, but
// not always nvcc's. So a command that allows drafts must build again without them before it ends well.
//
// A draft lies beside the editable file, and the tools read it in that one's place. The editable file and the
// compiler's PTX stay those of the last whole compile, so no edit or pin can start from a draft. The step
// that makes one gets no stamp, and its record holds only in that build.
#pragma once

#include "base/list.h"

// For a command. The log lists the drafts that no whole build has replaced yet.

// A descriptor, which forks share; or -1.
int draft_log_open(void);
// For the next build that this process runs.
bool drafts_allow(int log);
void drafts_forbid(void);
bool drafts_are_allowed(void);
// Grows with each draft, and is 0 if there is none.
size_t drafts_pending(int log);
// The editable files that have one, by their real paths.
StrList drafts_files(int log);
// After a build with drafts: dates what the nvcc wrapper has made of them long ago, so that any Make or Ninja
// calls it again.
bool drafts_expire(int log);
// After a good build without drafts: empties the log. Returns a function for each draft that was not nvcc's
// code.
StrList drafts_settle(int log);
// Those, as users are told.
const char *drafts_verdict(StrList differing) NEVER_NULL;

// For a step.

typedef enum { DRAFTS_OFF, DRAFTS_WHERE_THEY_PAY, DRAFTS_ALWAYS } DraftMode;

// From CUNINJA_DRAFT, and from whether the command allows drafts.
bool draft_mode(DraftMode *mode);
// Holds the name of a function in which the last draft differed from the whole compile.
const char *draft_verdict_path(const char *editable) NEVER_NULL;
// `callers_output` may be NULL. False if the command is no longer there to replace the draft.
bool draft_log_add(const char *editable, const char *callers_output);
