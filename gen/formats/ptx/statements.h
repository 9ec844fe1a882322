// Cutting the text of a function into statements. Joined again, they give the text that was read.
#pragma once

#include "formats/ptx/listing.h"

// A statement of the body, or of an inner block, whose braces are pieces of their own.
typedef struct {
    StatementKind kind;
    Bytes text; // empty at the end
    Bytes opcode;
} RawStatement;

RawStatement piece_next(Bytes *rest);
// Fills in only the kinds and the texts.
Listing statements_split(Bytes function);
// The opcode up to its first dot.
Bytes opcode_mnemonic(Bytes opcode);
// Takes the mnemonic, or a modifier with its dot, off the rest of an opcode.
Bytes modifier_next(Bytes *rest);
bool opcode_among(Bytes opcode, const char *mnemonics);
