// From the targets that are marked to all that is installed with them.
#pragma once

#include "rules/resolve/resolved.h"
#include "ship/install/plan.h"

InstallPlan install_contents(const Resolved *resolved);
