#include "binary/elf.h"

#include <elf.h>
#include <string.h>

#define FIELD(bytes, Type, field) binary_number(bytes, offsetof(Type, field), sizeof(((Type *)0)->field))

Bytes binary_slice(Bytes bytes, uint64_t offset, uint64_t size)
{
    if (offset > bytes.size || size > bytes.size - offset)
        return (Bytes){"", 0};
    return (Bytes){bytes.data + offset, size};
}

uint64_t binary_number(Bytes bytes, uint64_t offset, size_t size)
{
    const Bytes field = binary_slice(bytes, offset, size);
    uint64_t number = 0;
    for (size_t i = field.size; i > 0; i--)
        number = number << 8 | (unsigned char)field.data[i - 1];
    return number;
}

const char *binary_string(Bytes table, uint64_t offset)
{
    if (offset < table.size && memchr(table.data + offset, 0, table.size - offset))
        return table.data + offset;
    return "";
}

static Bytes section_header(Bytes file, uint64_t index)
{
    return binary_slice(file, FIELD(file, Elf64_Ehdr, e_shoff) + index * sizeof(Elf64_Shdr),
                        sizeof(Elf64_Shdr));
}

static Bytes section_content(Bytes file, Bytes header)
{
    if (FIELD(header, Elf64_Shdr, sh_type) == SHT_NOBITS)
        return (Bytes){"", 0};
    return binary_slice(file, FIELD(header, Elf64_Shdr, sh_offset), FIELD(header, Elf64_Shdr, sh_size));
}

static void read_symbols(Elf *elf, Bytes table, Bytes names)
{
    for (size_t offset = 0; offset + sizeof(Elf64_Sym) <= table.size; offset += sizeof(Elf64_Sym)) {
        const Bytes symbol = binary_slice(table, offset, sizeof(Elf64_Sym));
        PUSH(&elf->symbols, {.name = binary_string(names, FIELD(symbol, Elf64_Sym, st_name)),
                             .is_defined = FIELD(symbol, Elf64_Sym, st_shndx) != SHN_UNDEF,
                             .is_global = ELF64_ST_BIND(FIELD(symbol, Elf64_Sym, st_info)) != STB_LOCAL,
                             .other = (uint8_t)FIELD(symbol, Elf64_Sym, st_other)});
    }
}

Elf elf_read(Bytes file)
{
    Elf elf = {0};
    if (!bytes_start(file, ELFMAG) || binary_number(file, EI_CLASS, 1) != ELFCLASS64)
        return elf;
    // Numbers that overflow their fields stand in section 0.
    uint64_t count = FIELD(file, Elf64_Ehdr, e_shnum);
    uint64_t names_index = FIELD(file, Elf64_Ehdr, e_shstrndx);
    if (count == 0)
        count = FIELD(section_header(file, 0), Elf64_Shdr, sh_size);
    if (names_index == SHN_XINDEX)
        names_index = FIELD(section_header(file, 0), Elf64_Shdr, sh_link);
    const Bytes names = section_content(file, section_header(file, names_index));
    for (uint64_t i = 0; i < count && section_header(file, i).size; i++) {
        const Bytes header = section_header(file, i);
        const Bytes content = section_content(file, header);
        PUSH(&elf.sections, {binary_string(names, FIELD(header, Elf64_Shdr, sh_name)), content,
                             FIELD(header, Elf64_Shdr, sh_size)});
        if (FIELD(header, Elf64_Shdr, sh_type) == SHT_SYMTAB && !elf.symbols.count)
            read_symbols(&elf, content,
                         section_content(file, section_header(file, FIELD(header, Elf64_Shdr, sh_link))));
    }
    return elf;
}

const ElfSection *elf_section(const Elf *elf, const char *name)
{
    EACH (section, elf->sections)
        if (str_equal(section->name, name))
            return section;
    return NULL;
}

const char *elf_soname(const Elf *elf)
{
    const ElfSection *dynamic = elf_section(elf, ".dynamic");
    const ElfSection *names = elf_section(elf, ".dynstr");
    for (size_t at = 0; dynamic && names && at < dynamic->content.size; at += sizeof(Elf64_Dyn))
        if (binary_number(dynamic->content, at, sizeof(Elf64_Sxword)) == DT_SONAME)
            return binary_string(
                names->content,
                binary_number(dynamic->content, at + offsetof(Elf64_Dyn, d_un), sizeof(Elf64_Xword)));
    return NULL;
}

bool elf_defines(const Elf *elf, const char *symbol)
{
    EACH (candidate, elf->symbols)
        if (candidate->is_defined && str_equal(candidate->name, symbol))
            return true;
    return false;
}

Bytes elf_empty_object(Bytes like)
{
    static const char names[] = "\0.shstrtab";
    const Elf64_Shdr sections[] = {{0},
                                   {.sh_name = 1,
                                    .sh_type = SHT_STRTAB,
                                    .sh_offset = sizeof(Elf64_Ehdr) + 2 * sizeof(Elf64_Shdr),
                                    .sh_size = sizeof names}};
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = (Elf64_Half)binary_number(like, offsetof(Elf64_Ehdr, e_machine), sizeof(Elf64_Half)),
        .e_version = EV_CURRENT,
        .e_shoff = sizeof header,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof *sections,
        .e_shnum = COUNT(sections),
        .e_shstrndx = 1};
    Buffer object = {0};
    buffer_add_bytes(&object, (const char *)&header, sizeof header);
    buffer_add_bytes(&object, (const char *)sections, sizeof sections);
    buffer_add_bytes(&object, names, sizeof names);
    return buffer_bytes(&object);
}
