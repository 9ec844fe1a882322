// A cubin taken apart, so that sections can be replaced and the file laid out again as ptxas would.
#pragma once

#include "base/map.h"
#include "formats/binary/elf.h"

// In a code section's sh_info. Above it lies the number of registers.
enum { CODE_SYMBOL_MASK = 0xffffff };

typedef struct {
    Elf elf;               // as it will be written, but for the offsets
    const Elf64_Shdr *was; // the sections' headers, as they were read
    Map by_name;
} CubinEditor;

typedef struct {
    ElfSymbols all;
    StrList keys; // the same for the same symbol in a cubin of fewer kernels
    Map by_key;   // NULL for a key that two symbols share
} SymbolTable;

typedef VEC(Elf64_Rela) Relocations;

// False for a file that is damaged, or is not laid out as expected.
bool editor_read(Bytes file, CubinEditor *cubin);
// Empty if the segments cannot be followed.
Bytes editor_write(const CubinEditor *cubin);
ElfSection *editor_section(const CubinEditor *cubin, const char *name);
size_t editor_index(const CubinEditor *cubin, const ElfSection *section);
void section_set(ElfSection *section, Bytes content);

// `table` may be NULL.
SymbolTable symbols_read(const CubinEditor *cubin, const ElfSection *table);
void symbols_write(const SymbolTable *symbols, ElfSection *table);
// The number in `to` of the symbol that has `number` in `from`.
bool symbols_translate(const SymbolTable *from, const SymbolTable *to, uint64_t number, uint32_t *translated);

bool section_has_relocations(const ElfSection *section);
bool section_has_addends(const ElfSection *section);
// The addends are 0 for a section that has none. `section` may be NULL.
Relocations relocations_read(const ElfSection *section);
void relocations_write(Relocations relocations, ElfSection *section);

// Overwrites a little-endian number. False if it does not lie inside.
bool number_put(Buffer *buffer, uint64_t offset, size_t size, uint64_t number);
Buffer buffer_of(Bytes bytes);
