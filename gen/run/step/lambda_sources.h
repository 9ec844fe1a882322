// Two lambdas of one function that compile to the same code can swap places, and so names, with no trace in
// the PTX. Only the source shows it.
#pragma once

#include "base/str.h"

// Stands for the definitions in `source`, which is preprocessed, that may hold the lambdas which `symbol`
// names. It is the same in every checkout.
const char *lambda_source_digest(Bytes source, const char *symbol);
// Adds a mark with that digest to the end of the PTX, for each lambda that has such a twin.
bool lambda_sources_mark(const char *ptx_path, const char *source_path);
