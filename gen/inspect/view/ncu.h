// Replaying a kernel's saved launch under Nsight Compute.
#pragma once

#include "inspect/view/profile.h"
#include "workspace/workspace.h"

// Empty, with a remark, if there is no saved launch, or if ncu is missing or fails. `toolkit` may be NULL.
Profile ncu_profile(const Query *query, const Workspace *workspace, const char *toolkit, const char *symbol);
