// The sections and symbols of 64-bit ELF files: host objects and cubins.
// No read leaves the given bytes: what lies outside them comes back empty.
#pragma once

#include "base/list.h"

#include <stdint.h>

typedef struct {
    const char *name;
    Bytes content; // empty for a section that takes no room in the file
    uint64_t size;
} ElfSection;

typedef struct {
    const char *name;
    bool is_defined, is_global;
    uint8_t other;
} ElfSymbol;

typedef struct {
    VEC(ElfSection) sections;
    VEC(ElfSymbol) symbols;
} Elf;

// Empty for anything but an ELF file.
Elf elf_read(Bytes file);
const ElfSection *elf_section(const Elf *elf, const char *name);
// NULL if it has none.
const char *elf_soname(const Elf *elf);
bool elf_defines(const Elf *elf, const char *symbol);
// An object with nothing in it, for the machine that `like` is for.
Bytes elf_empty_object(Bytes like);

// The `size` bytes at `offset`, or nothing if they are not all there.
Bytes binary_slice(Bytes bytes, uint64_t offset, uint64_t size);
// The little-endian number of `size` bytes at `offset`, or 0.
uint64_t binary_number(Bytes bytes, uint64_t offset, size_t size);
// The string at `offset`, or "" if it does not end inside.
const char *binary_string(Bytes table, uint64_t offset);
