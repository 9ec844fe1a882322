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
static inline bool translate_relocation(const Graft *pair, Elf64_Rela *relocation)
{
    uint32_t symbol = 0;
    const bool is_known = symbols_translate(&pair->donor.symbols, &pair->target.symbols,
                                            ELF64_R_SYM(relocation->r_info), &symbol);
    relocation->r_info = ELF64_R_INFO(symbol, ELF64_R_TYPE(relocation->r_info));
    return is_known;
}

// frames.c. Replaces the function's part of the unwinding tables in the section `name`.
bool graft_frames(Graft *pair, const char *name);
// lines.c. Replaces the functions' sequences in the table `name`, and moves the lines of the others.
bool graft_line_table(const Graft *pair, const char *name, StrList functions, LineChanges changes);
bool graft_ptx_text(const Graft *pair, LineChanges changes);
