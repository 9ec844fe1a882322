// The two cubins of a graft, for the files that carry it out.
#pragma once

#include "run/splice/cubin_editor.h"
#include "run/splice/graft.h"

typedef struct {
    CubinEditor cubin;
    SymbolTable symbols;
    size_t code; // the section of the function that is being moved
} GraftSide;

typedef struct {
    GraftSide target, donor;
} Graft;

// Gives one of the donor's relocations the target's symbol.
bool translate_relocation(const Graft *pair, Elf64_Rela *relocation);
// frames.c. Replaces the function's part of the unwinding tables in the section `name`.
bool graft_frames(Graft *pair, const char *name);
// lines.c. Replaces the functions' sequences in the table `name`, and moves the lines of the others.
bool graft_line_table(const Graft *pair, const char *name, StrList functions, LineChanges changes);
bool graft_ptx_text(const Graft *pair, LineChanges changes);
