#include "formats/binary/elf.h"

#include <string.h>

Bytes binary_slice(Bytes bytes, uint64_t offset, uint64_t size)
{
    if (offset > bytes.size || size > bytes.size - offset)
        return (Bytes){"", 0};
    return (Bytes){bytes.data + offset, size};
}

bool binary_copy(Bytes bytes, uint64_t offset, void *to, size_t size)
{
    const Bytes part = binary_slice(bytes, offset, size);
    memcpy(to, part.data, part.size);
    return part.size == size;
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

static bool read_section(const Elf *elf, uint64_t index, ElfSection *section)
{
    *section = (ElfSection){"", .content = {"", 0}};
    Elf64_Shdr *header = &section->header;
    if (!binary_copy(elf->file, elf->header.e_shoff + index * sizeof *header, header, sizeof *header))
        return false;
    if (header->sh_type != SHT_NOBITS)
        section->content = binary_slice(elf->file, header->sh_offset, header->sh_size);
    return true;
}

ElfSymbols elf_symbols(const Elf *elf, const ElfSection *table)
{
    ElfSymbols symbols = {0};
    if (!table || table->header.sh_link >= elf->sections.count)
        return symbols;
    const Bytes names = elf->sections.items[table->header.sh_link].content;
    Elf64_Sym entry;
    for (size_t at = 0; binary_copy(table->content, at, &entry, sizeof entry); at += sizeof entry)
        PUSH(&symbols, {binary_string(names, entry.st_name), entry, .is_defined = entry.st_shndx != SHN_UNDEF,
                        .is_global = ELF64_ST_BIND(entry.st_info) != STB_LOCAL});
    return symbols;
}

Elf elf_read_sections(Bytes file)
{
    Elf elf = {.file = file};
    ElfSection section;
    if (!bytes_start(file, ELFMAG) || binary_number(file, EI_CLASS, 1) != ELFCLASS64 ||
        !binary_copy(file, 0, &elf.header, sizeof elf.header) || !elf.header.e_shoff ||
        !read_section(&elf, 0, &section))
        return elf;
    // Numbers that overflow their fields stand in section 0.
    const uint64_t count = elf.header.e_shnum ? elf.header.e_shnum : section.header.sh_size;
    const uint64_t names_index =
        elf.header.e_shstrndx == SHN_XINDEX ? section.header.sh_link : elf.header.e_shstrndx;
    ElfSection names;
    read_section(&elf, names_index, &names);
    for (uint64_t i = 0; i < count && read_section(&elf, i, &section); i++) {
        section.name = binary_string(names.content, section.header.sh_name);
        PUSH(&elf.sections, section);
    }
    return elf;
}

Elf elf_read(Bytes file)
{
    Elf elf = elf_read_sections(file);
    elf.symbols = elf_symbols(&elf, elf_section(&elf, ".symtab"));
    return elf;
}

const ElfSection *elf_section(const Elf *elf, const char *name)
{
    EACH (section, elf->sections)
        if (str_equal(section->name, name))
            return section;
    return NULL;
}

Bytes elf_content(const Elf *elf, const char *name)
{
    const ElfSection *section = elf_section(elf, name);
    return section ? section->content : (Bytes){"", 0};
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
