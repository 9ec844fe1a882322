// Whether an edited kernel is the one that a link will take.
#pragma once

#include "base/layout.h"
#include "base/list.h"

// Fails if, among `targets`, another file has its own copy of an edited kernel and the link may pick that.
bool copies_check(const Layout *layout, StrList targets);
