// nvdisasm on one function of a cubin.
#pragma once

#include "inspect/report/sass.h"

// A program of `toolkit`, of PATH, or else of the toolkit that nvcc belongs to. Both may be NULL.
const char *cuda_program(const char *toolkit, const char *name);
// The listing is empty if the function has no section of its own.
bool disassemble_function(const char *toolkit, Bytes cubin, const char *symbol, SassListing *listing);
