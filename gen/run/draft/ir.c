#include "run/draft/ir.h"

#include "formats/binary/elf.h"
#include "run/draft/ir_reader.h"

#include <string.h>

enum {
    MODULE_VERSION = 1,
    MODULE_TRIPLE = 2,
    MODULE_LAYOUT = 3,
    MODULE_ASSEMBLY = 4,
    MODULE_VARIABLE = 7,
    MODULE_FUNCTION = 8,
    MODULE_ALIAS = 14,
    MODULE_INDIRECT_FUNCTION = 15
};
enum { LINKAGE_EXTERNAL = 0, LINKAGE_PRIVATE = 9, KERNEL_CONVENTION = 71 };

typedef VEC(BitBlock) Blocks;

static void add_global(IrReader *reader, IrRecord record)
{
    const Bytes name = binary_slice(reader->strings, field(&record, 0), field(&record, 1));
    const bool is_variable = record.code == MODULE_VARIABLE;
    const bool is_defined =
        is_variable ? field(&record, VARIABLE_VALUE) : !field(&record, FUNCTION_IS_DECLARED);
    const bool is_constant = is_variable && (field(&record, VARIABLE_FLAGS) & 1);
    const uint64_t linkage = field(&record, GLOBAL_LINKAGE);
    PUSH(&reader->module->globals,
         {str_copy(name.size ? name.data : "", name.size),
          .is_kernel = !is_variable && is_defined && field(&record, FUNCTION_CONVENTION) == KERNEL_CONVENTION,
          .is_root = is_defined && linkage == LINKAGE_EXTERNAL,
          .is_writable = is_variable && is_defined && !is_constant});
    if (is_constant && (!name.size || linkage == LINKAGE_PRIVATE))
        PUSH(&reader->values, {VALUE_LITERAL, .record = record});
    else
        PUSH(&reader->values, {VALUE_GLOBAL, record, .hash = mix_bytes(0, name) | 1});
}

static void read_module_record(IrReader *reader)
{
    enum { VERSION_WITH_STRING_TABLE = 2 };
    IrRecord record = {.code = reader->entry.code};
    EACH (number, reader->entry.numbers)
        PUSH(&record.numbers, *number);
    const bool is_global = record.code == MODULE_VARIABLE || record.code == MODULE_FUNCTION;
    if (record.code == MODULE_ALIAS || record.code == MODULE_INDIRECT_FUNCTION ||
        (record.code == MODULE_VERSION && field(&record, 0) != VERSION_WITH_STRING_TABLE) ||
        (is_global && reader->values.count != reader->module->globals.count))
        refuse(reader);
    else if (is_global)
        add_global(reader, record);
    else if (record.code <= MODULE_ASSEMBLY)
        EACH (number, record.numbers)
            reader->module->hash = mix(reader->module->hash, *number);
}

static void read_metadata_kinds(IrReader *reader, BitBlock block)
{
    for (IrRecord record; next_record(reader, &block, &record);)
        EACH (number, record.numbers)
            reader->module->hash = mix(reader->module->hash, *number);
}

// Leaves the bodies for later. Returns the nodes of nvvm.annotations.
static Numbers read_module(IrReader *reader, BitBlock module, Blocks *bodies)
{
    Numbers annotations = {0};
    while (!reader->is_unknown && bitstream_next(&reader->stream, &module, &reader->entry)) {
        const BitBlock block = reader->entry.block;
        if (reader->entry.kind == ENTRY_RECORD) {
            read_module_record(reader);
            continue;
        }
        if (block.id == BLOCK_TYPES)
            read_types(reader, block);
        else if (block.id == BLOCK_ATTRIBUTES || block.id == BLOCK_ATTRIBUTE_GROUPS)
            read_attributes(reader, block);
        else if (block.id == BLOCK_CONSTANTS)
            read_constants(reader, block);
        else if (block.id == BLOCK_METADATA)
            annotations = read_metadata(reader, block);
        else if (block.id == BLOCK_METADATA_KINDS)
            read_metadata_kinds(reader, block);
        else if (block.id == BLOCK_FUNCTION)
            PUSH(bodies, block);
        bitstream_skip(&reader->stream, &block);
    }
    return annotations;
}

static uint64_t heading_hash(IrReader *reader, const IrRecord *function)
{
    uint64_t hash = type_hash(reader, field(function, GLOBAL_TYPE));
    for (size_t i = GLOBAL_TYPE + 1; i <= LAST_PLAIN_FIELD; i++)
        hash = mix(hash, i == FUNCTION_ATTRIBUTES ? attributes_hash(reader, field(function, i))
                                                  : field(function, i));
    return hash;
}

// The bodies come in the order of the functions that have one.
static void hash_globals(IrReader *reader, Blocks bodies)
{
    size_t next = 0;
    for (size_t i = 0; i < reader->module->globals.count && !reader->is_unknown; i++) {
        IrGlobal *global = &reader->module->globals.items[i];
        const IrRecord record = reader->values.items[i].record;
        reader->uses = &global->uses;
        global->hash =
            record.code == MODULE_VARIABLE ? variable_hash(reader, &record) : heading_hash(reader, &record);
        if (record.code == MODULE_VARIABLE || field(&record, FUNCTION_IS_DECLARED) || next++ >= bodies.count)
            continue;
        const BitBlock body = bodies.items[next - 1];
        global->body_offset = body.start / 8;
        global->body_size = (body.end - body.start) / 8;
        global->body_width = body.width;
        reader->stream.bits.position = body.start;
        global->hash = mix(global->hash, body_hash(reader, body, field(&record, GLOBAL_TYPE)));
    }
    if (next != bodies.count)
        refuse(reader);
}

static const IrMetadata *operand_of(const IrReader *reader, const IrRecord *node, size_t index)
{
    static const IrMetadata none = {0};
    const uint64_t number = field(node, index) - 1;
    return number < reader->metadata.count ? &reader->metadata.items[number] : &none;
}

// Each names a global, and then what holds of it: that it is a kernel, its launch bounds, and so on.
static void add_annotation(IrReader *reader, uint64_t number)
{
    Indices ignored = {0};
    reader->uses = &ignored;
    const uint64_t hash = metadata_hash(reader, number);
    if (reader->is_unknown)
        return;
    const IrRecord *node = &reader->metadata.items[number].record;
    const IrRecord *subject = &operand_of(reader, node, 0)->record;
    if (subject->code != METADATA_VALUE || field(subject, 1) >= reader->module->globals.count) {
        reader->module->hash = mix(reader->module->hash, hash);
        return;
    }
    IrGlobal *global = &reader->module->globals.items[field(subject, 1)];
    global->hash = mix(global->hash, hash);
    for (size_t i = 1; i < node->numbers.count; i++) {
        const Bytes word = operand_of(reader, node, i)->string;
        global->is_kernel |= global->body_size && word.size && bytes_are(word, "kernel");
    }
}

static void mark_used(IrModule *module)
{
    EACH (list, module->globals)
        if (str_among(list->name, "llvm.used llvm.compiler.used"))
            EACH (used, list->uses)
                module->globals.items[*used].is_root = true;
}

bool ir_read(Bytes bitcode, IrModule *module)
{
    *module = (IrModule){.bitcode = bitcode};
    IrReader reader = {.module = module, .strings = {"", 0}};
    BitBlock top;
    BitBlock found = {0};
    if (!bitstream_open(bitcode, &reader.stream, &top))
        return false;
    while (!reader.strings.size && bitstream_next(&reader.stream, &top, &reader.entry) &&
           reader.entry.kind == ENTRY_BLOCK) {
        BitBlock block = reader.entry.block;
        IrRecord record;
        if (block.id == BLOCK_MODULE)
            found = block;
        if (block.id == BLOCK_STRINGS && next_record(&reader, &block, &record))
            reader.strings = reader.entry.blob;
        bitstream_skip(&reader.stream, &block);
    }
    if (!found.end || !reader.strings.size || reader.stream.bits.is_damaged)
        return false;
    reader.stream.bits.position = found.start;
    Blocks bodies = {0};
    const Numbers annotations = read_module(&reader, found, &bodies);
    hash_globals(&reader, bodies);
    EACH (node, annotations)
        add_annotation(&reader, *node);
    mark_used(module);
    return !reader.is_unknown && !reader.stream.bits.is_damaged;
}

// One basic block, `ret void`, and the end. The reader never looks at the rest, so no offset in the file
// moves.
static uint64_t empty_body(unsigned width)
{
    enum { PLAIN_RECORD = 3, DECLARE_BLOCKS = 1, RETURN = 10, CHUNK = 6 };
    const struct {
        uint64_t value;
        unsigned width;
    } fields[] = {{PLAIN_RECORD, width}, {DECLARE_BLOCKS, CHUNK}, {1, CHUNK}, {1, CHUNK},
                  {PLAIN_RECORD, width}, {RETURN, CHUNK}};
    uint64_t bits = 0;
    for (size_t i = COUNT(fields); i-- > 0;)
        bits = bits << fields[i].width | fields[i].value;
    return bits;
}

Bytes ir_with_kernels(const IrModule *module, const bool *keeps)
{
    enum { WIDEST = 8 };
    char *copy = str_copy(module->bitcode.data, module->bitcode.size);
    for (size_t i = 0; i < module->globals.count; i++) {
        const IrGlobal *global = &module->globals.items[i];
        if (!global->is_kernel || keeps[i] || global->body_size < sizeof(uint64_t) ||
            global->body_width > WIDEST)
            continue;
        const uint64_t body = empty_body(global->body_width);
        memcpy(copy + global->body_offset, &body, sizeof body);
    }
    return (Bytes){copy, module->bitcode.size};
}
