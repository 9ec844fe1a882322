// LLVM's bitstream: nested blocks of records, each a code and a list of numbers. No read leaves the given
// bytes.
#pragma once

#include "base/list.h"

#include <stdint.h>

typedef VEC(uint64_t) Numbers;

typedef struct {
    Bytes data;
    uint64_t position; // in bits
    bool is_damaged;   // all reads then give 0
} Bits;

uint64_t bits_variable(Bits *bits, unsigned width);

typedef struct Abbreviation Abbreviation;
typedef VEC(const Abbreviation *) Abbreviations;

enum { BITSTREAM_BLOCK_KINDS = 32 };

typedef struct {
    Bits bits;
    Abbreviations common[BITSTREAM_BLOCK_KINDS]; // that each block of a kind starts with
} Bitstream;

typedef struct {
    uint64_t id;
    unsigned width;      // of the number that starts each entry
    uint64_t start, end; // in bits
    Abbreviations abbreviations;
} BitBlock;

typedef enum { ENTRY_BLOCK, ENTRY_RECORD } BitEntryKind;

// Use one for many reads: the next overwrites its numbers.
typedef struct {
    BitEntryKind kind;
    BitBlock block;
    uint64_t code;
    Numbers numbers;
    Bytes blob;
} BitEntry;

// Gives the outermost block. False if `file` is no bitcode.
bool bitstream_open(Bytes file, Bitstream *stream, BitBlock *top);
// False at the block's end, and for damage. After an inner block, the caller reads that or skips it.
bool bitstream_next(Bitstream *stream, BitBlock *block, BitEntry *entry);
void bitstream_skip(Bitstream *stream, const BitBlock *block);
