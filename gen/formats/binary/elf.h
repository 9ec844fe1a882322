// The sections and symbols of 64-bit ELF files: host objects and cubins.
// No read leaves the given bytes: what lies outside them comes back empty.
#pragma once

#include "base/list.h"

#include <elf.h>

typedef struct {
    const char *name;
    Elf64_Shdr header;
    Bytes content; // empty for a section that takes no room in the file
} ElfSection;

typedef struct {
    const char *name;
    Elf64_Sym entry;
    bool is_defined, is_global;
} ElfSymbol;

typedef VEC(ElfSymbol) ElfSymbols;

typedef struct {
    Bytes file;
    Elf64_Ehdr header;
    VEC(ElfSection) sections;
    ElfSymbols symbols; // of .symtab
} Elf;

// Empty for anything but a little-endian ELF file.
Elf elf_read(Bytes file);
// The same without the symbols.
Elf elf_read_sections(Bytes file);
const ElfSection *elf_section(const Elf *elf, const char *name);
// Empty if there is no such section.
Bytes elf_content(const Elf *elf, const char *name);
// `table` may be NULL.
ElfSymbols elf_symbols(const Elf *elf, const ElfSection *table);
bool elf_defines(const Elf *elf, const char *symbol);
// An object with nothing in it, for the machine that `like` is for.
Bytes elf_empty_object(Bytes like);

// The `size` bytes at `offset`, or nothing if they are not all there.
Bytes binary_slice(Bytes bytes, uint64_t offset, uint64_t size);
// Copies them instead. False if they are not all there.
bool binary_copy(Bytes bytes, uint64_t offset, void *to, size_t size);
// The little-endian number of `size` bytes at `offset`, or 0.
uint64_t binary_number(Bytes bytes, uint64_t offset, size_t size);
// The string at `offset`, or "" if it does not end inside.
const char *binary_string(Bytes table, uint64_t offset);
