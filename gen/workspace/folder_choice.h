// A build through the nvcc wrapper may have many folders, and a `cuninja ptx` command works on one at a time.
#pragma once

#include "workspace/query.h"

// Those of the nvcc wrapper's folders that fit the query best; none if a description is meant. Unless
// `wants_all`, those with an edit or a pin, or else the first. A query that changes files must fit just one.
bool folders_choose(const Query *query, bool wants_all, StrList *folders);
