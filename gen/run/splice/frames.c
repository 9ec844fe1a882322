// The unwinding tables, in which each function has a stretch of bytes and a run of relocations.
#include "run/splice/pair.h"

#include "formats/binary/elf.h"

// A record of .debug_frame: a mark, its length, and all ones or where its common part starts. In the latter
// case the code's address follows.
enum { LENGTH_AT = 4, COMMON_AT = 12, LONG = 8 };

typedef struct {
    uint64_t start, end;
} AddressRange;

static bool is_inside(AddressRange span, uint64_t offset)
{
    return offset >= span.start && offset < span.end;
}

static bool relocates(const GraftSide *side, const ElfSection *relocations, const ElfSection *section)
{
    return section_has_relocations(relocations) &&
           relocations->header.sh_info == editor_index(&side->cubin, section);
}

static size_t section_of_symbol(const GraftSide *side, const Elf64_Rela *relocation)
{
    const size_t symbol = ELF64_R_SYM(relocation->r_info);
    if (symbol >= side->symbols.all.count)
        return SHN_UNDEF;
    return side->symbols.all.items[symbol].entry.st_shndx;
}

// From the first to the last place in `section` that points into the function's code.
static AddressRange mentions(const GraftSide *side, const ElfSection *section)
{
    AddressRange span = {UINT64_MAX, 0};
    EACH (each, side->cubin.elf.sections) {
        if (!relocates(side, each, section))
            continue;
        const Relocations relocations = relocations_read(each);
        EACH (relocation, relocations) {
            if (section_of_symbol(side, relocation) != side->code)
                continue;
            if (relocation->r_offset < span.start)
                span.start = relocation->r_offset;
            if (relocation->r_offset >= span.end)
                span.end = relocation->r_offset + 1;
        }
    }
    return span;
}

// The distance may wrap around.
static Elf64_Rela moved(Elf64_Rela relocation, uint64_t distance)
{
    relocation.r_offset += distance;
    return relocation;
}

typedef struct {
    ElfSection *to;
    const ElfSection *from;
    AddressRange old, new; // in `to`, and in `from`
} Exchange;

static uint64_t growth(const Exchange *exchange)
{
    return (exchange->new.end - exchange->new.start) - (exchange->old.end - exchange->old.start);
}

static bool exchange_run(const Graft *pair, const Exchange *exchange, ElfSection *table)
{
    const Relocations donors = relocations_read(editor_section(&pair->donor.cubin, table->name));
    Relocations run = {0};
    EACH (each, donors) {
        if (!is_inside(exchange->new, each->r_offset))
            continue;
        PUSH(&run, moved(*each, exchange->old.start - exchange->new.start));
        if (!translate_relocation(pair, &LAST(run)))
            return false;
    }
    const Relocations old = relocations_read(table);
    Relocations result = {0};
    EACH (each, old) {
        if (each->r_offset < exchange->old.start) {
            PUSH(&result, *each);
        } else if (each->r_offset >= exchange->old.end) {
            PUSH(&result, moved(*each, growth(exchange)));
        } else {
            EACH (new, run)
                PUSH(&result, *new);
            run.count = 0;
        }
    }
    relocations_write(result, table);
    return !run.count;
}

static bool exchange_span(Graft *pair, const Exchange *exchange, Buffer *out)
{
    const Bytes old = exchange->to->content;
    const Bytes parts[] = {
        binary_slice(old, 0, exchange->old.start),
        binary_slice(exchange->from->content, exchange->new.start, exchange->new.end - exchange->new.start),
        binary_slice(old, exchange->old.end, old.size - exchange->old.end)};
    for (size_t i = 0; i < COUNT(parts); i++)
        buffer_add_bytes(out, parts[i].data, parts[i].size);
    EACH (table, pair->target.cubin.elf.sections)
        if (relocates(&pair->target, table, exchange->to) && !exchange_run(pair, exchange, table))
            return false;
    return true;
}

// 0 if no whole record starts at `offset`.
static uint64_t record_end(Bytes frames, uint64_t offset)
{
    const uint64_t length = binary_number(frames, offset + LENGTH_AT, LONG);
    if (length < LONG || !binary_slice(frames, offset + COMMON_AT, length).size)
        return 0;
    return offset + COMMON_AT + length;
}

static bool is_common_part(Bytes frames, uint64_t offset)
{
    return binary_number(frames, offset + COMMON_AT, LONG) == UINT64_MAX;
}

// The function and each of its helpers have a common part, and then a record with their address.
static bool frames_span(const GraftSide *side, const ElfSection *section, AddressRange *span)
{
    const AddressRange named = mentions(side, section);
    *span = (AddressRange){0};
    for (uint64_t at = 0; at < named.end; at = span->end) {
        if (at <= named.start && is_common_part(section->content, at))
            span->start = at;
        span->end = record_end(section->content, at);
        if (!span->end)
            return false;
    }
    return span->end;
}

bool graft_frames(Graft *pair, const char *name)
{
    Exchange exchange = {.to = editor_section(&pair->target.cubin, name),
                         .from = editor_section(&pair->donor.cubin, name)};
    Buffer out = {0};
    if (!exchange.to || !exchange.from || !frames_span(&pair->target, exchange.to, &exchange.old) ||
        !frames_span(&pair->donor, exchange.from, &exchange.new) || !exchange_span(pair, &exchange, &out))
        return false;
    const Bytes frames = buffer_bytes(&out);
    for (uint64_t at = exchange.old.start; at < frames.size; at = record_end(frames, at)) {
        if (!record_end(frames, at))
            return false;
        uint64_t distance = growth(&exchange);
        if (at < exchange.old.end + distance)
            distance = exchange.old.start - exchange.new.start;
        if (!is_common_part(frames, at))
            number_put(&out, at + COMMON_AT, LONG, binary_number(frames, at + COMMON_AT, LONG) + distance);
    }
    section_set(exchange.to, frames);
    return true;
}
