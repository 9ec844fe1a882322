// Line information: for each kernel a DWARF sequence of source lines and one of PTX lines, and the PTX
// itself.
#include "run/splice/pair.h"

#include "formats/binary/elf.h"

#include <stdlib.h>
#include <string.h>

// The table's header, as ptxas writes it.
enum { NV_WORD = 4, HEADER_LENGTH_AT = 6, LINE_BASE = -5, LINE_RANGE = 14, FIRST_SPECIAL = 10 };
enum {
    EXTENDED = 0,
    ADVANCE_PC = 2,
    ADVANCE_LINE = 3,
    SET_COLUMN = 5,
    FIXED_ADVANCE_PC = 9,
    END_SEQUENCE = 1
};
// In a sequence.
enum { ADDRESS_AT = 3 };
enum { LEB_BITS = 7, LEB_MORE = 0x80, LEB_SIGN = 0x40, LEB_MASK = 0x7f, LEB_MOST_BITS = 35 };

typedef struct {
    Bytes bytes; // empty if it is damaged
    uint8_t opcode;
    int64_t lines; // how far it moves the line
    bool is_last;
} Operation;

// Past the end of `bytes`, or past that of a sensible number, `at` ends up beyond them.
static int64_t read_leb(Bytes bytes, size_t *at, bool is_signed)
{
    int64_t number = 0;
    for (int shift = 0; shift < LEB_MOST_BITS; shift += LEB_BITS) {
        const int64_t byte = (int64_t)binary_number(bytes, (*at)++, 1);
        number |= (byte & LEB_MASK) << shift;
        if (byte & LEB_MORE)
            continue;
        if (is_signed && byte & LEB_SIGN)
            number -= (int64_t)1 << (shift + LEB_BITS);
        return number;
    }
    *at = bytes.size + 1;
    return 0;
}

static void add_signed_leb(Buffer *out, int64_t number)
{
    while (number < -LEB_SIGN || number >= LEB_SIGN) {
        const int64_t low = number & LEB_MASK;
        buffer_add_char(out, (char)(low | LEB_MORE));
        number = (number - low) / LEB_MORE;
    }
    buffer_add_char(out, (char)(number & LEB_MASK));
}

static Operation read_operation(Bytes program, size_t start)
{
    Operation operation = {.opcode = (uint8_t)binary_number(program, start, 1)};
    size_t at = start + 1;
    if (operation.opcode >= FIRST_SPECIAL) {
        operation.lines = LINE_BASE + (operation.opcode - FIRST_SPECIAL) % LINE_RANGE;
    } else if (operation.opcode == EXTENDED) {
        const size_t size = (size_t)read_leb(program, &at, false);
        operation.is_last = binary_number(program, at, 1) == END_SEQUENCE;
        at += size;
    } else if (operation.opcode == ADVANCE_LINE) {
        operation.lines = read_leb(program, &at, true);
    } else if (operation.opcode >= ADVANCE_PC && operation.opcode <= SET_COLUMN) {
        read_leb(program, &at, false);
    } else if (operation.opcode == FIXED_ADVANCE_PC) {
        at += 2;
    }
    operation.bytes = binary_slice(program, start, at - start);
    return operation;
}

// Empty if it has no end.
static Bytes sequence_at(Bytes table, size_t start)
{
    for (size_t at = start;;) {
        const Operation operation = read_operation(table, at);
        at += operation.bytes.size;
        if (!operation.bytes.size)
            return operation.bytes;
        if (operation.is_last)
            return binary_slice(table, start, at - start);
    }
}

static int64_t new_line(LineChanges changes, int64_t line)
{
    int64_t moved = line;
    EACH (change, changes)
        if (line > (int64_t)(change->after + change->old_count))
            moved += (int64_t)change->new_count - (int64_t)change->old_count;
    return moved;
}

// An unchanged kernel's PTX lines move with the text. A short step may be written in another way, so only
// long ones can change.
static bool add_moved(Buffer *out, Bytes sequence, LineChanges changes)
{
    int64_t line = 1;
    for (size_t at = 0; at < sequence.size;) {
        const Operation operation = read_operation(sequence, at);
        const int64_t step = new_line(changes, line + operation.lines) - new_line(changes, line);
        at += operation.bytes.size;
        line += operation.lines;
        if (step == operation.lines) {
            buffer_add_bytes(out, operation.bytes.data, operation.bytes.size);
            continue;
        }
        if (llabs(step) <= LINE_RANGE || llabs(operation.lines) <= LINE_RANGE)
            return false;
        buffer_add_char(out, ADVANCE_LINE);
        add_signed_leb(out, step);
    }
    return true;
}

static ElfSection *relocations_of(const GraftSide *side, const ElfSection *section)
{
    EACH (each, side->cubin.elf.sections)
        if (section_has_relocations(each) && each->header.sh_info == editor_index(&side->cubin, section))
            return each;
    return NULL;
}

static const char *function_of(const GraftSide *side, const Elf64_Rela *address)
{
    const size_t symbol = ELF64_R_SYM(address->r_info);
    return symbol < side->symbols.all.count ? side->symbols.all.items[symbol].name : "";
}

// Empty unless the function has just one.
static Bytes sequence_of(const GraftSide *side, const ElfSection *table, const char *function)
{
    const Relocations addresses = relocations_read(relocations_of(side, table));
    Bytes found = {"", 0};
    EACH (address, addresses) {
        if (!str_equal(function_of(side, address), function) || address->r_offset < ADDRESS_AT)
            continue;
        if (found.size)
            return (Bytes){"", 0};
        found = sequence_at(table->content, address->r_offset - ADDRESS_AT);
    }
    return found;
}

bool graft_line_table(const Graft *pair, const char *name, StrList functions, LineChanges changes)
{
    ElfSection *to = editor_section(&pair->target.cubin, name);
    const ElfSection *from = editor_section(&pair->donor.cubin, name);
    if (!to || !from)
        return !to && !from;
    ElfSection *table = relocations_of(&pair->target, to);
    const Relocations addresses = relocations_read(table);
    size_t at = HEADER_LENGTH_AT + NV_WORD + binary_number(to->content, HEADER_LENGTH_AT, NV_WORD);
    Buffer out = buffer_of(binary_slice(to->content, 0, at));
    // Some tables list the last one first.
    const bool is_reversed = addresses.count && addresses.items[0].r_offset > LAST(addresses).r_offset;
    for (size_t i = 0; i < addresses.count; i++) {
        Elf64_Rela *address = &addresses.items[is_reversed ? addresses.count - 1 - i : i];
        const Bytes old = sequence_at(to->content, at);
        if (!old.size || address->r_offset != at + ADDRESS_AT)
            return false;
        at += old.size;
        address->r_offset = out.size + ADDRESS_AT;
        const char *function = function_of(&pair->target, address);
        if (list_has(functions, function)) {
            const Bytes new = sequence_of(&pair->donor, from, function);
            buffer_add_bytes(&out, new.data, new.size);
        } else if (!add_moved(&out, old, changes)) {
            return false;
        }
    }
    if (!table || at != to->content.size || !number_put(&out, 0, NV_WORD, out.size - NV_WORD))
        return false;
    section_set(to, buffer_bytes(&out));
    relocations_write(addresses, table);
    return true;
}

// Takes lines off `rest`. Each ends with a NUL.
static Bytes take_lines(Bytes *rest, size_t count)
{
    size_t size = 0;
    for (; count && size < rest->size; count--)
        size += strnlen(rest->data + size, rest->size - size - 1) + 1;
    const Bytes taken = {rest->data, size};
    *rest = (Bytes){rest->data + size, rest->size - size};
    return taken;
}

bool graft_ptx_text(const Graft *pair, LineChanges changes)
{
    static const char name[] = ".nv_debug_ptx_txt";
    ElfSection *to = editor_section(&pair->target.cubin, name);
    const ElfSection *from = editor_section(&pair->donor.cubin, name);
    if (!to || !from)
        return !to && !from;
    Bytes old = to->content;
    Bytes new = from->content;
    Buffer out = {0};
    size_t done = 0;
    EACH (change, changes) {
        const Bytes same = take_lines(&old, change->after - done);
        take_lines(&new, change->after - done);
        take_lines(&old, change->old_count);
        const Bytes changed = take_lines(&new, change->new_count);
        buffer_add_bytes(&out, same.data, same.size);
        buffer_add_bytes(&out, changed.data, changed.size);
        done = change->after + change->old_count;
    }
    buffer_add_bytes(&out, old.data, old.size);
    section_set(to, buffer_bytes(&out));
    return true;
}
