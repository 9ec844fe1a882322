// One PTX function as a list of statements, with the symbols that they read and write: what a three-way merge
// works on. Hashes stand for text, and ignore white space and comments.
#pragma once

#include "base/map.h"
#include "base/vec.h"

#include <stdint.h>

typedef struct Statement Statement;
typedef struct PtxSymbol PtxSymbol;

typedef enum {
    SYMBOL_REGISTER,
    SYMBOL_RANGE, // the %r of `.reg .b32 %r<9>`
    SYMBOL_LABEL,
    SYMBOL_VARIABLE
} SymbolKind;

// A place where a statement names a symbol. A declaration or a label counts as a write.
typedef struct {
    const char *at;
    PtxSymbol *symbol;
    Statement *statement;
    bool is_write, is_address;
    size_t version; // how many writes of the symbol come before it, its declaration aside
} Mention;

struct PtxSymbol {
    SymbolKind kind;
    const char *name;
    size_t index;
    uint64_t shape;   // what is left of the name without serial numbers
    size_t depth;     // 0 outside of inner blocks
    PtxSymbol *range; // of a register such as %r5, or NULL
    size_t number;    // that 5; for a range, its size
    PtxSymbol *shadowed;
    Map members;
    VEC(const Mention *) mentions; // in order; none for the symbols of inner blocks
    size_t writes;                 // a register's declaration is none
    const Statement *definition;   // the first of those

    // In the new base for a symbol of the old base or the edit, and in the old base for one of the new.
    PtxSymbol *twin;
    PtxSymbol *edited; // between the old base and the edit, both ways
    uint64_t inputs, users, origin;
    size_t visit;
    bool is_ambiguous;
    bool is_out_of_order; // of the edit: the merge would swap one of its writes with another mention

    const char *spelling; // in the result
    size_t size_needed, next_free;
};

// Text that is renumbered but carries no data between statements.
typedef enum { ASIDE_INNER_SYMBOL, ASIDE_RANGE_SIZE, ASIDE_SERIAL } AsideKind;

typedef struct {
    AsideKind kind;
    Bytes text;
    PtxSymbol *symbol; // NULL for a serial
} Aside;

typedef enum {
    STATEMENT_HEADING,
    STATEMENT_DIRECTIVE, // between the parameters and the body
    STATEMENT_OPEN,
    STATEMENT_CLOSE,
    STATEMENT_DECLARATION,
    STATEMENT_LABEL,
    STATEMENT_INSTRUCTION,
    STATEMENT_BLOCK // a call or inline assembly, whole, so that no merge can part its braces
} StatementKind;

struct Statement {
    StatementKind kind;
    size_t index;
    Bytes lead; // the white space and comments before it
    Bytes text; // with the comment after it
    Bytes opcode;
    VEC(Mention) mentions;
    VEC(Aside) asides;

    uint64_t operands;     // as written
    uint64_t plain_opcode; // without cache hints
    uint64_t shape;        // without the numbers of registers and labels
    uint64_t outline;      // also without constants and cache hints
    uint64_t family;       // shared by the copies that unrolling would make of it
    uint64_t comments;
    bool has_effect;         // its order among others that have one matters
    bool is_commutative;     // its second and third mention may trade places
    bool is_boundary;        // of a basic block
    const Statement *opener; // the boundary before it

    Statement *twin;        // between the two bases, both ways
    Statement *edited;      // between the old base and the edit, both ways
    Statement *moved;       // the same, where the edit put it in another place
    uint64_t inputs, users; // its shape, with all that it is computed from, or all that is computed from it
    bool is_swapped;        // its twin has the two operands the other way round
    bool is_same;           // as its twin, but for the numbering
};

typedef struct {
    VEC(Statement) statements; // always with one heading, one STATEMENT_OPEN and one STATEMENT_CLOSE
    VEC(PtxSymbol *) symbols;  // a range comes before its registers
    Map names, ranges;         // the symbols outside of inner blocks
    Map outside;               // names that it uses and does not declare
    Map words;                 // all names
} Listing;
