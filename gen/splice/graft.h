// Moves all that belongs to some functions from one cubin into another that has the same functions.
#pragma once

#include "base/list.h"

// Empty if the donor's functions have other sections or symbols than the target's, or hold something unknown.
Bytes graft(Bytes target, Bytes donor, StrList functions);
