// Types, attributes, constants and metadata. Each is hashed by its content, since an edit renumbers them.
#include "run/draft/ir_reader.h"

#include <string.h>
#include <xxhash.h>

enum {
    TYPE_COUNT = 1,
    TYPE_VOID = 2,
    TYPE_POINTER = 8,
    TYPE_ARRAY = 11,
    TYPE_VECTOR = 12,
    TYPE_STRUCT = 18,
    TYPE_NAME = 19,
    TYPE_NAMED_STRUCT = 20,
    TYPE_FUNCTION = 21
};
enum { CONSTANT_SET_TYPE = 1 };
enum {
    METADATA_NODE = 3,
    METADATA_NAME = 4,
    METADATA_DISTINCT_NODE = 5,
    METADATA_NAMED_NODE = 10,
    METADATA_STRINGS = 35,
    METADATA_OF_GLOBAL = 36,
    METADATA_INDEX_OFFSET = 38,
    METADATA_INDEX = 39
};
enum { DEEPEST = 200 };

// For each number of a constant's record: t is a type, v a value, and n anything else. The layout's end
// repeats from the "*" on.
static const char *const constant_layouts[] = {
    [2] = "*n",     // null
    [3] = "*n",     // undefined
    [4] = "*n",     // integer
    [5] = "*n",     // wide integer
    [6] = "*n",     // float
    [7] = "*v",     // aggregate
    [8] = "*n",     // string
    [9] = "*n",     // C string
    [10] = "nvv*n", // binary operation
    [11] = "ntv*n", // cast
    [12] = "t*tv",  // element address
    [13] = "*v",    // select
    [17] = "tvv*n", // comparison
    [20] = "t*tv",  // element address, in bounds
    [22] = "*n",    // data
    [23] = "*n",    // inline assembly
    [24] = "tn*tv", // element address, with a range
    [26] = "*n",    // poison
    [28] = "*n",    // inline assembly
    [30] = "t*n",   // inline assembly, with its type
    [32] = "tn*tv", // element address, with flags
};

uint64_t mix_bytes(uint64_t hash, Bytes bytes)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.size, hash);
}

bool next_record(IrReader *reader, BitBlock *block, IrRecord *record)
{
    BitEntry *entry = &reader->entry;
    while (bitstream_next(&reader->stream, block, entry)) {
        if (entry->kind == ENTRY_BLOCK) {
            bitstream_skip(&reader->stream, &entry->block);
            continue;
        }
        *record = (IrRecord){.code = entry->code};
        EACH (number, entry->numbers)
            PUSH(&record->numbers, *number);
        return true;
    }
    return false;
}

uint64_t type_hash(IrReader *reader, uint64_t type)
{
    return type < reader->types.count ? reader->types.items[type].hash : refuse(reader);
}

static bool names_type(uint64_t code, size_t index)
{
    if (code == TYPE_POINTER)
        return index == 0;
    if (code == TYPE_ARRAY || code == TYPE_VECTOR)
        return index == 1;
    return index > 0 && (code == TYPE_STRUCT || code == TYPE_NAMED_STRUCT || code == TYPE_FUNCTION);
}

void read_types(IrReader *reader, BitBlock block)
{
    for (IrRecord record; next_record(reader, &block, &record);)
        if (record.code != TYPE_COUNT && record.code != TYPE_NAME)
            PUSH(&reader->types, {.record = record});
    // Twice, since a pointer may come before the structure that it points at.
    for (size_t pass = 0; pass < 2; pass++)
        EACH (type, reader->types) {
            const IrRecord *record = &type->record;
            uint64_t hash = mix(0, record->code);
            for (size_t i = 0; i < record->numbers.count; i++)
                hash = mix(hash, names_type(record->code, i) ? type_hash(reader, field(record, i))
                                                             : field(record, i));
            type->hash = hash;
        }
}

IrSignature signature_of(IrReader *reader, uint64_t type)
{
    enum { RESULT = 1, FIRST_PARAMETER = 2 };
    const IrRecord *record = type < reader->types.count ? &reader->types.items[type].record : NULL;
    if (!record || record->code != TYPE_FUNCTION || record->numbers.count < FIRST_PARAMETER ||
        field(record, RESULT) >= reader->types.count)
        return (IrSignature){.parameters = refuse(reader)};
    return (IrSignature){reader->types.items[field(record, RESULT)].record.code != TYPE_VOID,
                         record->numbers.count - FIRST_PARAMETER};
}

void read_attributes(IrReader *reader, BitBlock block)
{
    for (IrRecord record; next_record(reader, &block, &record);)
        if (block.id == BLOCK_ATTRIBUTES)
            PUSH(&reader->attribute_lists, record);
        else
            PUSH(&reader->attribute_groups, record);
}

// Its number, what it is for, and then attributes, each after its kind.
static uint64_t group_hash(IrReader *reader, const IrRecord *group)
{
    enum { FLAG, NUMBER, WORD = 3, WORD_PAIR, NO_TYPE, TYPE };
    uint64_t hash = mix(0, field(group, 1));
    for (size_t i = 2; i < group->numbers.count;) {
        const uint64_t kind = field(group, i++);
        size_t end = i + 1;
        if (kind == NUMBER) {
            end++;
        } else if (kind == WORD || kind == WORD_PAIR) {
            end = i;
            for (size_t words = kind == WORD ? 1 : 2; words;)
                words -= !field(group, end++);
        } else if (kind != FLAG && kind != NO_TYPE && kind != TYPE) {
            end = group->numbers.count;
        }
        for (hash = mix(hash, kind); i < end; i++)
            hash = mix(hash, field(group, i));
        if (kind == TYPE)
            hash = mix(hash, type_hash(reader, field(group, i++)));
    }
    return hash;
}

// Lists and groups count from 1.
uint64_t attributes_hash(IrReader *reader, uint64_t list)
{
    if (!list)
        return 0;
    if (list > reader->attribute_lists.count)
        return refuse(reader);
    uint64_t hash = 0;
    EACH (id, reader->attribute_lists.items[list - 1].numbers) {
        if (*id - 1 >= reader->attribute_groups.count ||
            field(&reader->attribute_groups.items[*id - 1], 0) != *id)
            return refuse(reader);
        hash = mix(hash, group_hash(reader, &reader->attribute_groups.items[*id - 1]));
    }
    return hash;
}

void read_constants(IrReader *reader, BitBlock block)
{
    // Until one is set, the type is a 32-bit integer.
    uint64_t type = 0;
    for (IrRecord record; next_record(reader, &block, &record);)
        if (record.code == CONSTANT_SET_TYPE)
            type = type_hash(reader, field(&record, 0));
        else
            PUSH(&reader->values, {VALUE_CONSTANT, record, .type = type});
}

static uint64_t constant_hash(IrReader *reader, const IrValue *constant)
{
    const IrRecord *record = &constant->record;
    const char *layout = record->code < COUNT(constant_layouts) ? constant_layouts[record->code] : NULL;
    if (!layout)
        return refuse(reader);
    uint64_t hash = mix(constant->type, record->code);
    const char *kind = layout;
    EACH (number, record->numbers) {
        if (!*kind || *kind == '*')
            kind = strchr(layout, '*') + 1;
        if (*kind == 't')
            hash = mix(hash, type_hash(reader, *number));
        else
            hash = mix(hash, *kind == 'v' ? value_hash(reader, *number) : *number);
        kind++;
    }
    return hash;
}

uint64_t variable_hash(IrReader *reader, const IrRecord *variable)
{
    uint64_t hash = type_hash(reader, field(variable, GLOBAL_TYPE));
    for (size_t i = GLOBAL_TYPE + 1; i <= LAST_PLAIN_FIELD; i++) {
        const uint64_t number = field(variable, i);
        hash = mix(hash, i == VARIABLE_VALUE && number ? value_hash(reader, number - 1) : number);
    }
    return hash;
}

uint64_t value_hash(IrReader *reader, uint64_t number)
{
    if (number >= reader->values.count || reader->depth > DEEPEST || reader->is_unknown)
        return refuse(reader);
    IrValue *value = &reader->values.items[number];
    if (value->kind == VALUE_GLOBAL) {
        PUSH(reader->uses, number);
        reader->use_count++;
    }
    if (value->hash)
        return value->hash;
    const size_t uses = reader->use_count;
    reader->depth++;
    const uint64_t hash =
        value->kind == VALUE_LITERAL ? variable_hash(reader, &value->record) : constant_hash(reader, value);
    reader->depth--;
    if (reader->use_count == uses)
        value->hash = hash;
    return hash;
}

// The blob holds their sizes as bits, and from an offset on their characters.
static void add_strings(IrReader *reader, const IrRecord *record, Bytes blob)
{
    enum { CHUNK = 6 };
    Bits sizes = {.data = blob};
    uint64_t at = field(record, 1);
    for (uint64_t left = field(record, 0); left && !reader->is_unknown; left--) {
        const uint64_t size = bits_variable(&sizes, CHUNK);
        if (sizes.is_damaged || at > blob.size || size > blob.size - at)
            refuse(reader);
        else
            PUSH(&reader->metadata, {.string = {blob.data + at, size}});
        at += size;
    }
}

Numbers read_metadata(IrReader *reader, BitBlock block)
{
    Numbers annotations = {0};
    Buffer name = {0};
    for (IrRecord record; next_record(reader, &block, &record);) {
        if (record.code == METADATA_STRINGS) {
            add_strings(reader, &record, reader->entry.blob);
        } else if (record.code == METADATA_NAME) {
            name = (Buffer){0};
            EACH (character, record.numbers)
                buffer_add_char(&name, (char)*character);
        } else if (record.code == METADATA_NAMED_NODE) {
            if (str_equal(buffer_text(&name), "nvvm.annotations"))
                annotations = record.numbers;
        } else if (record.code != METADATA_OF_GLOBAL && record.code != METADATA_INDEX_OFFSET &&
                   record.code != METADATA_INDEX) {
            PUSH(&reader->metadata, {.record = record});
        }
    }
    return annotations;
}

// All other kinds of node are debug information, which the front end writes for its own messages.
uint64_t metadata_hash(IrReader *reader, uint64_t number)
{
    if (number >= reader->metadata.count || reader->depth > DEEPEST || reader->is_unknown)
        return refuse(reader);
    IrMetadata *node = &reader->metadata.items[number];
    const IrRecord *record = &node->record;
    if (node->string.data)
        return mix_bytes(0, node->string);
    if (record->code == METADATA_VALUE)
        return value_hash(reader, field(record, 1));
    uint64_t hash = record->code;
    if (node->is_open || (record->code != METADATA_NODE && record->code != METADATA_DISTINCT_NODE))
        return hash;
    node->is_open = true;
    reader->depth++;
    EACH (operand, record->numbers)
        hash = mix(hash, *operand ? metadata_hash(reader, *operand - 1) : 0);
    reader->depth--;
    node->is_open = false;
    return hash;
}
