// A cubin as a graph of its code and its data, in which nothing depends on where a piece lies or on the
// module id.
#pragma once

#include "base/map.h"
#include "formats/binary/cubin.h"
#include "formats/binary/elf.h"
#include "formats/binary/fatbin.h"
#include "inspect/sides/side.h"

// A function with its own section, a variable, or the name of one that another cubin defines.
typedef struct ImagePiece ImagePiece;
struct ImagePiece {
    const char *symbol;
    const char *digest; // of its own bytes; NULL if the cubin does not define it
    VEC(ImagePiece *) uses;
    FunctionUsage *usage; // NULL for data
    VEC(size_t) spill_offsets;
    bool is_global, spills_unknown;
    bool reads_by_index; // in the __constant__ bank, so the code does not tell which variable
    // Of data.
    bool is_constant, is_named;
    size_t offset;
};

typedef VEC(ImagePiece *) ImagePieces;

typedef struct {
    const char *target, *source; // NULL in a binary
    const char *arch;
    Bytes content;
    const SideCubin *origin;       // NULL in a binary
    const FatbinEntry *packed_ptx; // in a binary, that of its fatbin for the same architecture; or NULL
    // Set by image_read.
    bool is_relocatable;
    ImagePieces functions, variables;
    size_t constant_bytes;
} CodeImage;

typedef VEC(CodeImage *) CodeImages;

void image_read(CodeImage *image, CubinMaker maker);
// The symbol without the module id, which the names of static and anonymous things hold.
const char *symbol_without_module(const char *symbol);
