// A function's instructions.
#include "run/draft/ir_reader.h"

#include <string.h>

enum { INSTRUCTION_PLACE_AGAIN = 33, INSTRUCTION_CALL = 34, INSTRUCTION_PLACE = 35 };

// In a layout, t is a type and n a plain number. A value is given by its distance back (v), the same with a
// sign (s), the same with a type after it if it lies ahead (V), or by its number (a). The end repeats from
// the "*" on.
typedef struct {
    const char *layout;
    bool has_result;
} InstructionForm;

static const InstructionForm forms[] = {
    [1] = {"*n", false},      // the number of blocks
    [2] = {"Vv*n", true},     // binary operation
    [3] = {"Vt*n", true},     // cast
    [6] = {"*V", true},       // extractelement
    [7] = {"Vv*V", true},     // insertelement
    [8] = {"V*v", true},      // shufflevector
    [10] = {"*V", false},     // ret
    [11] = {"nn*v", false},   // br
    [12] = {"tvn*an", false}, // switch
    [15] = {"*n", false},     // unreachable
    [16] = {"t*sn", true},    // phi
    [19] = {"tta*n", true},   // alloca
    [20] = {"Vt*n", true},    // load
    [23] = {"tv*t", true},    // va_arg
    [26] = {"V*n", true},     // extractvalue
    [27] = {"VV*n", true},    // insertvalue
    [28] = {"Vv*n", true},    // comparison
    [29] = {"VvV*n", true},   // select
    [36] = {"*n", false},     // fence
    [38] = {"Vv*n", true},    // atomicrmw
    [41] = {"Vt*n", true},    // atomic load
    [43] = {"nt*V", true},    // getelementptr
    [44] = {"VV*n", false},   // store
    [45] = {"VV*n", false},   // atomic store
    [46] = {"VVv*n", true},   // cmpxchg
    [56] = {"V*n", true},     // unary operation
    [58] = {"*V", true},      // freeze
    [59] = {"VV*n", true},    // atomicrmw, with the operand's type
};

// The values are numbered in this order: the module's, the arguments, the function's constants, its results.
typedef struct {
    IrReader *reader;
    uint64_t hash;
    uint64_t results; // so far
    IrRecord record;
    size_t next; // of its numbers
} Body;

static void add(Body *body, uint64_t number)
{
    body->hash = mix(body->hash, number);
}

static uint64_t take(Body *body)
{
    return field(&body->record, body->next++);
}

static void add_value(Body *body, uint32_t number)
{
    const size_t first_result = body->reader->values.count;
    add(body, number < first_result ? value_hash(body->reader, number) : number - first_result);
}

static void add_operand(Body *body, int kind)
{
    const uint32_t here = (uint32_t)(body->reader->values.count + body->results);
    const uint64_t number = take(body);
    if (kind == 'n')
        add(body, number);
    else if (kind == 't')
        add(body, type_hash(body->reader, number));
    else if (kind == 'a')
        add_value(body, (uint32_t)number);
    else if (kind == 's')
        add_value(body, number & 1 ? here + (uint32_t)(number >> 1) : here - (uint32_t)(number >> 1));
    else
        add_value(body, here - (uint32_t)number);
    if (kind == 'V' && here - (uint32_t)number >= here)
        add(body, type_hash(body->reader, take(body)));
}

static void add_call(Body *body)
{
    enum { HAS_TYPE = 1 << 15, HAS_MATH_FLAGS = 1 << 17 };
    add(body, attributes_hash(body->reader, take(body)));
    const uint64_t convention = take(body);
    add(body, convention & HAS_TYPE ? convention : refuse(body->reader));
    if (convention & HAS_MATH_FLAGS)
        add_operand(body, 'n');
    const IrSignature signature = signature_of(body->reader, field(&body->record, body->next));
    add_operand(body, 't');
    add_operand(body, 'V');
    for (size_t i = 0; body->next < body->record.numbers.count; i++)
        add_operand(body, i < signature.parameters ? 'v' : 'V');
    body->results += signature.returns_value;
}

static void add_instruction(Body *body)
{
    const uint64_t code = body->record.code;
    const size_t count = body->record.numbers.count;
    if (code == INSTRUCTION_PLACE || code == INSTRUCTION_PLACE_AGAIN)
        return;
    add(body, code);
    if (code == INSTRUCTION_CALL) {
        add_call(body);
        return;
    }
    if (code >= COUNT(forms) || !forms[code].layout) {
        refuse(body->reader);
        return;
    }
    for (const char *kind = forms[code].layout; body->next < count; kind++) {
        if (!*kind || *kind == '*')
            kind = strchr(forms[code].layout, '*') + 1;
        // A phi may end with flags.
        add_operand(body, *kind == 's' && body->next + 1 == count ? 'n' : *kind);
    }
    body->results += forms[code].has_result;
}

// Each record has pairs of a kind and a node, after the instruction's number unless they are the function's.
static void add_attachments(Body *body, BitBlock block)
{
    while (next_record(body->reader, &block, &body->record)) {
        const Numbers numbers = body->record.numbers;
        for (size_t i = 0; i < numbers.count; i++)
            add(body, (numbers.count - i) % 2 && i ? metadata_hash(body->reader, numbers.items[i])
                                                   : numbers.items[i]);
    }
}

static void add_block(Body *body, BitBlock block)
{
    if (block.id == BLOCK_CONSTANTS)
        read_constants(body->reader, block);
    else if (block.id == BLOCK_METADATA)
        read_metadata(body->reader, block);
    else if (block.id == BLOCK_ATTACHMENTS)
        add_attachments(body, block);
    else
        bitstream_skip(&body->reader->stream, &block);
}

uint64_t body_hash(IrReader *reader, BitBlock block, uint64_t type)
{
    const size_t values = reader->values.count;
    const size_t metadata = reader->metadata.count;
    const size_t arguments = signature_of(reader, type).parameters;
    for (size_t i = 0; i < arguments; i++)
        PUSH(&reader->values, {VALUE_CONSTANT, .hash = mix(BLOCK_FUNCTION, i)});
    Body body = {.reader = reader};
    const BitEntry *entry = &reader->entry;
    while (!reader->is_unknown && bitstream_next(&reader->stream, &block, &reader->entry)) {
        body.record = (IrRecord){entry->code, entry->numbers};
        body.next = 0;
        if (entry->kind == ENTRY_BLOCK)
            add_block(&body, entry->block);
        else
            add_instruction(&body);
    }
    reader->values.count = values;
    reader->metadata.count = metadata;
    return body.hash;
}
