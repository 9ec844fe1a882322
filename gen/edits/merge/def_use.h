// An edit and the compiler's change can part a register's write from its reads without touching the same
// statement. ptxas takes such code in silence, and it is easily missed in a proposal.
#pragma once

#include "edits/merge/placing.h"

// Where new code reads what the edit no longer computes, as with a constant that the compiler shares, the
// arithmetic comes back. Any other missing write is a conflict, and so is a write of the edit's that has lost
// all its reads.
void def_use_repair(MergeRows *rows);
