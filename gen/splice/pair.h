// The two cubins of a graft, for the files that carry it out.
#pragma once

#include "splice/graft.h"
#include "splice/image.h"

typedef struct {
    Image image;
    Symbols symbols;
    size_t code; // the section of the function that is being moved
} Side;

typedef struct {
    Side target, donor;
} Pair;

// Gives one of the donor's relocations the target's symbol.
bool translate_relocation(const Pair *pair, Elf64_Rela *relocation);
// frames.c. Replaces the function's part of the unwinding tables in the section `name`.
bool graft_frames(Pair *pair, const char *name);
// lines.c. Replaces the functions' sequences in the table `name`, and moves the lines of the others.
bool graft_line_table(const Pair *pair, const char *name, StrList functions, LineChanges changes);
bool graft_ptx_text(const Pair *pair, LineChanges changes);
