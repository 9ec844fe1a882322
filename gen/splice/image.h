// A cubin taken apart, so that sections can be replaced and the file laid out again as ptxas would.
#pragma once

#include "base/map.h"
#include "base/vec.h"

#include <elf.h>

typedef struct {
    const char *name;
    Elf64_Shdr header; // as it will be written, but for the offset
    Elf64_Shdr was;    // as it was read
    Bytes content;     // empty for a section that takes no room in the file
} Section;

typedef struct {
    Bytes file;
    Elf64_Ehdr header;
    VEC(Section) sections;
    Map by_name;
} Image;

typedef struct {
    Elf64_Sym entry;
    const char *name;
    const char *key; // the same for the same symbol in a cubin of fewer kernels
} Symbol;

typedef struct {
    VEC(Symbol) all;
    Map by_key; // NULL for a key that two symbols share
} Symbols;

typedef VEC(Elf64_Rela) Relocations;

// False for a file that is damaged, or is not laid out as expected.
bool image_read(Bytes file, Image *image);
// Empty if the segments cannot be followed.
Bytes image_write(const Image *image);
Section *image_section(const Image *image, const char *name);
size_t image_index(const Image *image, const Section *section);
void section_set(Section *section, Bytes content);

// `table` may be NULL.
Symbols symbols_read(const Image *image, const Section *table);
void symbols_write(const Symbols *symbols, Section *table);
// The number in `to` of the symbol that has `number` in `from`.
bool symbols_translate(const Symbols *from, const Symbols *to, uint64_t number, uint32_t *translated);

bool section_has_relocations(const Section *section);
bool section_has_addends(const Section *section);
// The addends are 0 for a section that has none. `section` may be NULL.
Relocations relocations_read(const Section *section);
void relocations_write(Relocations relocations, Section *section);

// Overwrites a little-endian number. False if it does not lie inside.
bool number_put(Buffer *buffer, uint64_t offset, size_t size, uint64_t number);
Buffer buffer_of(Bytes bytes);
