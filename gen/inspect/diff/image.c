#include "inspect/diff/image.h"

#include "base/arena.h"
#include "base/hash.h"
#include "formats/binary/instruction.h"
#include "formats/binary/nv_info.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define TEXT ".text."
#define USER_BANK ".nv.constant3"

enum { ADDRESS_SIZE = 8 };

typedef struct {
    Elf64_Rela entry;
    const ElfSymbol *symbol;
} Relocation;

typedef struct {
    VEC(Relocation) relocations;
    VEC(const ElfSymbol *) variables;
    ImagePiece *whole; // for code, and for data that is reached without a name
} SectionFacts;

typedef struct {
    CodeImage *image;
    Elf elf;
    Map sections;
    SectionFacts *facts; // by section
    ImagePiece **pieces; // by symbol
    CubinUsage usage;
    Map usages;
} ImageReader;

static ImagePiece *piece_of(ImageReader *reader, const ElfSymbol *symbol);
static ImagePiece *section_piece(ImageReader *reader, const ElfSection *section);

// Each is "<length><mark><id>", but for the first, which is "<mark><length>_<id>_".
const char *symbol_without_module(const char *symbol)
{
    const char *length = str_after(symbol, "__nv_static_");
    char *rest = NULL;
    if (length) {
        const size_t size = strtoul(length, &rest, 10) + 2;
        symbol = size < strlen(rest) ? rest + size : symbol;
    }
    Buffer kept = {0};
    for (const char *c = symbol; *c;) {
        const size_t size = isdigit((unsigned char)*c) ? strtoul(c, &rest, 10) : 0;
        if (size && size <= strlen(rest) &&
            (str_starts(rest, "_GLOBAL__N_") || str_starts(rest, "_INTERNAL_"))) {
            buffer_add(&kept, rest[1] == 'G' ? "12_GLOBAL__N_1" : "9_INTERNAL");
            c = rest + size;
        } else if (size && size <= strlen(rest) && *symbol == '_') {
            buffer_add_bytes(&kept, c, (size_t)(rest - c) + size);
            c = rest + size;
        } else {
            buffer_add_char(&kept, *c++);
        }
    }
    return buffer_text(&kept);
}

// The compiler numbers string literals and its own helpers through the whole file.
static bool is_numbered(const char *symbol)
{
    return *symbol == '$' || str_starts(symbol, "__unnamed_") || str_starts(symbol, "__const_") ||
           str_starts(symbol, "__T");
}

static SectionFacts *facts_of(const ImageReader *reader, const ElfSection *section)
{
    return &reader->facts[section - reader->elf.sections.items];
}

static const ElfSection *section_of(const ImageReader *reader, const ElfSymbol *symbol)
{
    const size_t index = symbol->entry.st_shndx;
    return symbol->is_defined && index < reader->elf.sections.count ? &reader->elf.sections.items[index]
                                                                    : NULL;
}

static int compare_relocations(const void *left, const void *right)
{
    const Elf64_Rela *a = &((const Relocation *)left)->entry;
    const Elf64_Rela *b = &((const Relocation *)right)->entry;
    if (a->r_offset != b->r_offset)
        return a->r_offset < b->r_offset ? -1 : 1;
    return (int)(ELF64_R_TYPE(a->r_info) > ELF64_R_TYPE(b->r_info)) -
           (ELF64_R_TYPE(a->r_info) < ELF64_R_TYPE(b->r_info));
}

static void read_relocations(ImageReader *reader, const ElfSection *table)
{
    const size_t size = table->header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    if (table->header.sh_info >= reader->elf.sections.count)
        return;
    SectionFacts *facts = &reader->facts[table->header.sh_info];
    Elf64_Rela entry = {0};
    for (size_t at = 0; binary_copy(table->content, at, &entry, size); at += size)
        if (ELF64_R_SYM(entry.r_info) < reader->elf.symbols.count)
            PUSH(&facts->relocations, {entry, &reader->elf.symbols.items[ELF64_R_SYM(entry.r_info)]});
    if (facts->relocations.count)
        qsort(facts->relocations.items, facts->relocations.count, sizeof(Relocation), compare_relocations);
}

// The text says which of the piece's uses is meant, so that no name or address is needed.
static void add_use(ImagePiece *piece, ImagePiece *used, size_t at, int64_t addend, Buffer *text)
{
    size_t index = 0;
    while (index < piece->uses.count && piece->uses.items[index] != used)
        index++;
    if (index == piece->uses.count)
        PUSH(&piece->uses, used);
    buffer_format(text, "[%zu %zu %lld]", at, index, (long long)addend);
}

static void add_relocation(ImageReader *reader, ImagePiece *piece, const Relocation *relocation, size_t at,
                           Buffer *text)
{
    const ElfSection *section = section_of(reader, relocation->symbol);
    int64_t addend = relocation->entry.r_addend;
    if (section && str_starts(section->name, TEXT))
        addend += (int64_t)relocation->symbol->entry.st_value;
    buffer_format(text, "%u", (unsigned)ELF64_R_TYPE(relocation->entry.r_info));
    add_use(piece, piece_of(reader, relocation->symbol), at, addend, text);
}

static void add_relocations(ImageReader *reader, ImagePiece *piece, const ElfSection *section, size_t start,
                            size_t size, Buffer *text)
{
    EACH (relocation, facts_of(reader, section)->relocations)
        if (relocation->entry.r_offset >= start && relocation->entry.r_offset - start < size)
            add_relocation(reader, piece, relocation, relocation->entry.r_offset - start, text);
}

// Of __FILE__, as in an assert, the folder tells only where the checkout is.
static Bytes without_checkout(Bytes data)
{
    const bool is_path = data.size > 1 && *data.data == '/' &&
                         strnlen(data.data, data.size) == data.size - 1 &&
                         str_matches(data.data, "\\.(cu|cuh|h|hh|hpp|hxx|inl|inc|cc|cpp|cxx)$");
    return is_path ? bytes_of(strrchr(data.data, '/')) : data;
}

static void read_data(ImageReader *reader, ImagePiece *piece, const ElfSection *section, size_t size)
{
    Buffer text = {0};
    Bytes data = binary_slice(section->content, piece->offset, size);
    if (piece->is_named)
        buffer_add(&text, symbol_without_module(piece->symbol));
    else
        data = without_checkout(data);
    buffer_format(&text, " %zu %s", data.size ? data.size : size, hash_bytes(data));
    add_relocations(reader, piece, section, piece->offset, size, &text);
    piece->digest = hash_bytes(buffer_bytes(&text));
}

// A module-wide bank holds addresses and __constant__ variables in an order that all kernels bear on. Returns
// whether the text now stands for the operand's offset.
static bool add_constant(ImageReader *reader, ImagePiece *piece, const ElfSection *bank,
                         const ConstantOperand *operand, size_t at, Buffer *text)
{
    if (operand->is_indexed && str_equal(bank->name, USER_BANK)) {
        piece->reads_by_index = true;
        return false;
    }
    const SectionFacts *facts = facts_of(reader, bank);
    const size_t length = text->size;
    const size_t end = operand->offset + operand->size;
    EACH (variable, facts->variables) {
        const Elf64_Sym *entry = &(*variable)->entry;
        if (!operand->is_indexed && entry->st_value < end &&
            operand->offset < entry->st_value + entry->st_size)
            add_use(piece, piece_of(reader, *variable), at, (int64_t)(operand->offset - entry->st_value),
                    text);
    }
    if (text->size > length)
        return true;
    EACH (relocation, facts->relocations) {
        const size_t start = relocation->entry.r_offset;
        if (operand->is_indexed || start >= end || operand->offset >= start + ADDRESS_SIZE)
            continue;
        buffer_format(text, "%lld ", (long long)(operand->offset - start));
        add_relocation(reader, piece, relocation, at, text);
    }
    if (text->size > length)
        return true;
    add_use(piece, section_piece(reader, bank), at, 0, text);
    return false;
}

// Before sm_90, the address of a function of the driver, such as vprintf, is read by an index that a MOV has
// just set. Returns whether the text now stands for that number, which is at `number_at`.
static bool add_driver_call(ImageReader *reader, ImagePiece *piece, const ElfSection *bank, Bytes code,
                            size_t at, size_t *number_at, Buffer *text)
{
    if (!instruction_index_source(code, at, number_at))
        return false;
    *number_at += NV_WORD;
    EACH (relocation, facts_of(reader, bank)->relocations) {
        if (relocation->entry.r_offset != binary_number(code, *number_at, NV_WORD) ||
            relocation->symbol->is_defined)
            continue;
        add_relocation(reader, piece, relocation, at, text);
        return true;
    }
    return false;
}

static const char *code_digest(ImageReader *reader, ImagePiece *piece, Bytes code, Buffer *text)
{
    // In relocatable code each address has a relocation.
    if (reader->image->is_relocatable)
        return hash_bytes(code);
    if (!instructions_are_known(reader->image->arch)) {
        EACH (section, reader->elf.sections)
            if (str_starts(section->name, ".nv.constant") && !strchr(section->name + strlen(".nv."), '.'))
                add_use(piece, section_piece(reader, section), 0, 0, text);
        return hash_bytes(code);
    }
    const ElfSection *banks[32] = {0};
    for (unsigned i = 1; i < COUNT(banks); i++)
        banks[i] = map_get(&reader->sections, str_format(".nv.constant%u", i));
    char *plain = str_copy(code.data, code.size);
    for (size_t at = 0; at + INSTRUCTION_BYTES <= code.size; at += INSTRUCTION_BYTES) {
        const Instruction instruction = instruction_at(code, at);
        ConstantOperand operand;
        if (!instruction_constant(instruction, &operand) || !banks[operand.bank])
            continue;
        const ElfSection *bank = banks[operand.bank];
        const uint64_t low = instruction.low & ~operand.offset_bits;
        size_t number_at = 0;
        if (operand.is_indexed && !operand.offset &&
            add_driver_call(reader, piece, bank, code, at, &number_at, text))
            memset(plain + number_at, 0, NV_WORD);
        else if (add_constant(reader, piece, bank, &operand, at, text))
            memcpy(plain + at, &low, sizeof low);
    }
    return hash_bytes((Bytes){plain, code.size});
}

// Those that say how the kernel may be launched.
static void add_attributes(Bytes info, Buffer *text)
{
    enum { MOST_THREADS = 0x05, REQUIRED_THREADS = 0x10, PARAMETER = 0x17, CLUSTER_SHAPE = 0x3d };
    const NvAttributes attributes = nv_attributes(info);
    EACH (attribute, attributes)
        if (attribute->id == MOST_THREADS || attribute->id == REQUIRED_THREADS ||
            attribute->id == PARAMETER || attribute->id == CLUSTER_SHAPE)
            buffer_format(text, "%u %s", attribute->id,
                          hash_bytes(binary_slice(info, attribute->offset, attribute->size)));
}

static void count_spills(const ImageReader *reader, ImagePiece *piece, Bytes code, Bytes info)
{
    FunctionUsage *usage = map_get(&reader->usages, piece->symbol);
    piece->usage = usage;
    if (!usage || !reader->usage.may_spill || !usage->figures[USAGE_STACK])
        return;
    SpillBytes spills;
    piece->spills_unknown = !map_get(&reader->sections, NV_TOOL_NOTE) ||
                            !instructions_are_known(reader->image->arch) ||
                            !spills_marked(code, info, &spills);
    if (piece->spills_unknown)
        return;
    EACH (offset, spills.offsets)
        PUSH(&piece->spill_offsets, *offset);
    usage->figures[USAGE_SPILL_STORES] = spills.stores;
    usage->figures[USAGE_SPILL_LOADS] = spills.loads;
}

static void read_code(ImageReader *reader, ImagePiece *piece, const ElfSection *section)
{
    Buffer text = {0};
    const char *code = code_digest(reader, piece, section->content, &text);
    buffer_add(&text, code);
    add_relocations(reader, piece, section, 0, section->content.size, &text);
    const ElfSection *literals = map_get(&reader->sections, str_concat(".nv.constant2.", piece->symbol));
    if (literals) {
        buffer_add(&text, hash_bytes(literals->content));
        add_relocations(reader, piece, literals, 0, literals->content.size, &text);
    }
    const ElfSection *info = map_get(&reader->sections, str_concat(".nv.info.", piece->symbol));
    const Bytes attributes = info ? info->content : bytes_of("");
    add_attributes(attributes, &text);
    count_spills(reader, piece, section->content, attributes);
    if (piece->usage)
        buffer_format(&text, " %zu %zu %zu", piece->usage->figures[USAGE_REGISTERS],
                      piece->usage->figures[USAGE_STACK], piece->usage->figures[USAGE_SHARED]);
    piece->digest = hash_bytes(buffer_bytes(&text));
}

static ImagePiece *section_piece(ImageReader *reader, const ElfSection *section)
{
    SectionFacts *facts = facts_of(reader, section);
    if (facts->whole)
        return facts->whole;
    ImagePiece *piece = facts->whole = NEW(ImagePiece);
    piece->symbol = str_or(str_after(section->name, TEXT), section->name);
    if (str_starts(section->name, TEXT))
        read_code(reader, piece, section);
    else
        read_data(reader, piece, section, section->header.sh_size);
    return piece;
}

static ImagePiece *piece_of(ImageReader *reader, const ElfSymbol *symbol)
{
    const ElfSection *section = section_of(reader, symbol);
    if (section && (str_starts(section->name, TEXT) || ELF64_ST_TYPE(symbol->entry.st_info) == STT_SECTION))
        return section_piece(reader, section);
    ImagePiece **known = &reader->pieces[symbol - reader->elf.symbols.items];
    if (*known)
        return *known;
    ImagePiece *piece = *known = NEW(ImagePiece);
    *piece = (ImagePiece){symbol->name, .is_global = symbol->is_global,
                          .is_named = !is_numbered(symbol->name), .offset = symbol->entry.st_value};
    if (section) {
        piece->is_constant = str_equal(section->name, USER_BANK);
        read_data(reader, piece, section, symbol->entry.st_size);
    }
    return piece;
}

static void index_sections(ImageReader *reader)
{
    EACH (section, reader->elf.sections) {
        map_put(&reader->sections, section->name, section);
        if (section->header.sh_type == SHT_REL || section->header.sh_type == SHT_RELA)
            read_relocations(reader, section);
    }
    EACH (symbol, reader->elf.symbols) {
        const ElfSection *section = section_of(reader, symbol);
        if (section && symbol->entry.st_size && !str_starts(section->name, TEXT))
            PUSH(&facts_of(reader, section)->variables, symbol);
    }
    EACH (function, reader->usage.functions)
        map_put(&reader->usages, function->name, function);
}

void image_read(CodeImage *image, CubinMaker maker)
{
    ImageReader reader = {image, elf_read(image->content), .usage = cubin_usage(image->content, maker)};
    reader.facts = arena_alloc(reader.elf.sections.count * sizeof *reader.facts);
    reader.pieces = arena_alloc(reader.elf.symbols.count * sizeof(ImagePiece *));
    image->is_relocatable = reader.elf.header.e_type == ET_REL;
    index_sections(&reader);
    EACH (symbol, reader.elf.symbols) {
        const ElfSection *section = section_of(&reader, symbol);
        if (!section)
            continue;
        if (str_equal(str_after(section->name, TEXT), symbol->name)) {
            PUSH(&image->functions, section_piece(&reader, section));
            LAST(image->functions)->is_global = symbol->is_global;
        } else if (symbol->entry.st_size &&
                   str_among(section->name, USER_BANK " .nv.global .nv.global.init")) {
            PUSH(&image->variables, piece_of(&reader, symbol));
        }
    }
    image->constant_bytes = elf_content(&reader.elf, USER_BANK).size;
}
