// A call cannot put its host compile off until the precompiled header is ready, as a back end does. But it
// can lend its job to Make meanwhile, which then starts another source.
#pragma once

#include "adopt/wrapper/jobserver.h"
#include "run/share/share.h"

// It serves the steps that this process forks. It has no `lend` unless there is a jobserver.
JobLender job_lender(const Jobserver *server);
