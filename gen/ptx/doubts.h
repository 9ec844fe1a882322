// The reasons not to carry a change of the edit into the new base. Whatever is not certain is a conflict.
#pragma once

#include "ptx/placing.h"

// Sets `doubt` and `is_agreed` in the rows that the edit changed.
void doubts_raise(const Drift *drift, const Listing *edit, Rows *rows);
