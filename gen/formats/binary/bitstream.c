#include "formats/binary/bitstream.h"

#include "base/arena.h"

#include <string.h>
#include <sys/param.h>

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
enum { BLOCK_INFO = 0, SET_BLOCK_ID = 1 };
enum { WORD = 32, CHUNK = 6 };

typedef enum { LITERAL, FIXED, VARIABLE, ARRAY, CHARACTER, BLOB } Encoding;

typedef struct {
    Encoding encoding;
    uint64_t value; // or width
} Operand;

struct Abbreviation {
    VEC(Operand) operands;
};

static uint64_t bits_left(const Bits *bits)
{
    return bits->data.size * 8 - bits->position;
}

static uint64_t damage(Bits *bits)
{
    bits->is_damaged = true;
    bits->position = bits->data.size * 8;
    return 0;
}

static inline uint64_t fixed(Bits *bits, uint64_t width)
{
    if (width > WORD || width > bits_left(bits))
        return damage(bits);
    uint64_t window = 0;
    const size_t byte = bits->position / 8;
    if (byte + sizeof window <= bits->data.size)
        memcpy(&window, bits->data.data + byte, sizeof window);
    else
        memcpy(&window, bits->data.data + byte, bits->data.size - byte);
    window >>= bits->position % 8;
    bits->position += width;
    return window & ((UINT64_C(1) << width) - 1);
}

uint64_t bits_variable(Bits *bits, unsigned width)
{
    if (width < 2 || width > WORD)
        return width ? damage(bits) : 0;
    const uint64_t more = UINT64_C(1) << (width - 1);
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += width - 1) {
        const uint64_t chunk = fixed(bits, width);
        value |= (chunk & (more - 1)) << shift;
        if (!(chunk & more))
            return value;
    }
    return damage(bits);
}

static void align(Bits *bits)
{
    fixed(bits, -bits->position % WORD);
}

// Of things that each take at least `least` bits.
static uint64_t count_of(Bits *bits, unsigned width, uint64_t least)
{
    const uint64_t count = bits_variable(bits, width);
    return count <= bits_left(bits) / least ? count : damage(bits);
}

static const Abbreviation *read_abbreviation(Bits *bits)
{
    Abbreviation *abbreviation = NEW(Abbreviation);
    for (uint64_t left = count_of(bits, 5, 1); left; left--) {
        const bool is_literal = fixed(bits, 1);
        Operand operand = {.encoding = is_literal ? LITERAL : (Encoding)fixed(bits, 3)};
        if (operand.encoding <= VARIABLE)
            operand.value = bits_variable(bits, is_literal ? 8 : 5);
        PUSH(&abbreviation->operands, operand);
    }
    return abbreviation;
}

static inline uint64_t read_scalar(Bits *bits, Operand operand)
{
    static const char characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    switch (operand.encoding) {
    case LITERAL:
        return operand.value;
    case FIXED:
        return fixed(bits, operand.value);
    case VARIABLE:
        return bits_variable(bits, (unsigned)MIN(operand.value, WORD + 1));
    case CHARACTER:
        return (uint64_t)characters[fixed(bits, CHUNK)];
    default:
        return damage(bits);
    }
}

static void read_array(Bits *bits, Operand element, Numbers *numbers)
{
    for (uint64_t left = count_of(bits, CHUNK, 1); left; left--)
        PUSH(numbers, read_scalar(bits, element));
}

static Bytes read_blob(Bits *bits)
{
    const uint64_t size = bits_variable(bits, CHUNK);
    align(bits);
    if (size > bits_left(bits) / 8)
        return (Bytes){"", damage(bits)};
    const Bytes blob = {bits->data.data + bits->position / 8, size};
    bits->position += size * 8;
    align(bits);
    return blob;
}

static void read_record(Bits *bits, const BitBlock *block, uint64_t id, BitEntry *entry)
{
    entry->numbers.count = 0;
    entry->blob = (Bytes){"", 0};
    if (id == PLAIN_RECORD) {
        entry->code = bits_variable(bits, CHUNK);
        read_array(bits, (Operand){VARIABLE, CHUNK}, &entry->numbers);
        return;
    }
    id -= FIRST_ABBREVIATION;
    if (id >= block->abbreviations.count || !block->abbreviations.items[id]->operands.count) {
        damage(bits);
        return;
    }
    const Abbreviation *form = block->abbreviations.items[id];
    entry->code = read_scalar(bits, form->operands.items[0]);
    for (size_t i = 1; i < form->operands.count; i++) {
        const Operand operand = form->operands.items[i];
        if (operand.encoding == ARRAY && i + 1 < form->operands.count)
            read_array(bits, form->operands.items[++i], &entry->numbers);
        else if (operand.encoding == BLOB)
            entry->blob = read_blob(bits);
        else
            PUSH(&entry->numbers, read_scalar(bits, operand));
    }
}

static BitBlock enter_block(Bitstream *stream)
{
    Bits *bits = &stream->bits;
    BitBlock block = {.id = bits_variable(bits, 8)};
    block.width = (unsigned)bits_variable(bits, 4);
    align(bits);
    const uint64_t size = fixed(bits, WORD) * WORD;
    block.start = bits->position;
    block.end = block.start + (size <= bits_left(bits) ? size : damage(bits));
    if (block.id < BITSTREAM_BLOCK_KINDS)
        EACH (common, stream->common[block.id])
            PUSH(&block.abbreviations, *common);
    return block;
}

static void read_block_info(Bitstream *stream, const BitBlock *block)
{
    Bits *bits = &stream->bits;
    BitEntry entry = {0};
    uint64_t kind = BITSTREAM_BLOCK_KINDS;
    for (uint64_t id = 0; (id = fixed(bits, block->width)) >= DEFINE_ABBREVIATION;) {
        if (id == DEFINE_ABBREVIATION && kind < BITSTREAM_BLOCK_KINDS) {
            PUSH(&stream->common[kind], read_abbreviation(bits));
            continue;
        }
        read_record(bits, block, id, &entry);
        if (entry.code == SET_BLOCK_ID && entry.numbers.count)
            kind = entry.numbers.items[0];
    }
    bitstream_skip(stream, block);
}

bool bitstream_open(Bytes file, Bitstream *stream, BitBlock *top)
{
    *stream = (Bitstream){.bits = {file, .position = WORD}};
    *top = (BitBlock){.width = 2, .start = WORD, .end = file.size * 8};
    return bytes_start(file, "BC\xc0\xde");
}

bool bitstream_next(Bitstream *stream, BitBlock *block, BitEntry *entry)
{
    Bits *bits = &stream->bits;
    while (!bits->is_damaged && bits->position < block->end) {
        const uint64_t id = fixed(bits, block->width);
        if (id == END_BLOCK)
            break;
        if (id == DEFINE_ABBREVIATION) {
            PUSH(&block->abbreviations, read_abbreviation(bits));
            continue;
        }
        entry->kind = id == ENTER_BLOCK ? ENTRY_BLOCK : ENTRY_RECORD;
        if (entry->kind == ENTRY_RECORD)
            read_record(bits, block, id, entry);
        else
            entry->block = enter_block(stream);
        if (entry->kind == ENTRY_RECORD || entry->block.id != BLOCK_INFO)
            return !bits->is_damaged;
        read_block_info(stream, &entry->block);
    }
    bitstream_skip(stream, block);
    return false;
}

void bitstream_skip(Bitstream *stream, const BitBlock *block)
{
    if (!stream->bits.is_damaged)
        stream->bits.position = block->end;
}
