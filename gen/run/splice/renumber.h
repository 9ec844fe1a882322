// Putting a cubin's symbols in another order.
#pragma once

#include "run/splice/cubin_editor.h"

typedef VEC(size_t) SymbolOrder; // the old numbers, in the new order

// Rewrites `table`, and each section that refers to it. False if one of them is of an unknown kind.
bool symbols_reorder(const CubinEditor *cubin, ElfSection *table, SymbolOrder order);
