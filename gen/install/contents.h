// From the targets that are marked to all that is installed with them.
#pragma once

#include "install/plan.h"
#include "resolve/resolved.h"

InstallPlan install_contents(const Resolved *resolved);
