// What the files that read NVVM IR share. The codes and layouts are those of LLVM's bitcode, from version 7
// on.
#pragma once

#include "formats/binary/bitstream.h"
#include "run/draft/ir.h"

typedef enum {
    BLOCK_MODULE = 8,
    BLOCK_ATTRIBUTES = 9,
    BLOCK_ATTRIBUTE_GROUPS = 10,
    BLOCK_CONSTANTS = 11,
    BLOCK_FUNCTION = 12,
    BLOCK_METADATA = 15,
    BLOCK_ATTACHMENTS = 16,
    BLOCK_TYPES = 17,
    BLOCK_METADATA_KINDS = 22,
    BLOCK_STRINGS = 23,
} BlockId;

typedef struct {
    uint64_t code;
    Numbers numbers;
} IrRecord;

typedef struct {
    IrRecord record;
    uint64_t hash;
} IrType;

typedef enum { VALUE_GLOBAL, VALUE_LITERAL, VALUE_CONSTANT } IrValueKind;

// A global has the same number among the values as in the module.
typedef struct {
    IrValueKind kind;
    IrRecord record;
    uint64_t type; // of a constant
    uint64_t hash; // once it is known, unless it names a global
} IrValue;

typedef struct {
    IrRecord record;
    Bytes string;
    bool is_open; // it is being hashed
} IrMetadata;

typedef struct {
    Bitstream stream;
    BitEntry entry;
    IrModule *module;
    bool is_unknown;
    Bytes strings;
    VEC(IrType) types;
    VEC(IrRecord) attribute_groups, attribute_lists;
    VEC(IrValue) values;
    VEC(IrMetadata) metadata;
    Indices *uses; // of the global that is being hashed
    size_t use_count, depth;
} IrReader;

static inline uint64_t mix(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return hash ^ hash >> 29;
}

// The number at `index`, or 0.
static inline uint64_t field(const IrRecord *record, size_t index)
{
    return index < record->numbers.count ? record->numbers.items[index] : 0;
}

static inline uint64_t refuse(IrReader *reader)
{
    reader->is_unknown = true;
    return 0;
}

// ir_tables.c. Each hash stands for what the number denotes.
uint64_t mix_bytes(uint64_t hash, Bytes bytes);
// The next record of `block`, past inner blocks. Its numbers last.
bool next_record(IrReader *reader, BitBlock *block, IrRecord *record);
void read_types(IrReader *reader, BitBlock block);
void read_attributes(IrReader *reader, BitBlock block);
void read_constants(IrReader *reader, BitBlock block);
// Returns the nodes of nvvm.annotations.
Numbers read_metadata(IrReader *reader, BitBlock block);
uint64_t type_hash(IrReader *reader, uint64_t type);
uint64_t attributes_hash(IrReader *reader, uint64_t list);
uint64_t value_hash(IrReader *reader, uint64_t number);
uint64_t variable_hash(IrReader *reader, const IrRecord *variable);
uint64_t metadata_hash(IrReader *reader, uint64_t number);

typedef struct {
    bool returns_value;
    size_t parameters;
} IrSignature;

IrSignature signature_of(IrReader *reader, uint64_t type);

// ir_body.c
uint64_t body_hash(IrReader *reader, BitBlock block, uint64_t type);

// Positions in the records of globals. They start with the name's offset and size.
enum { GLOBAL_TYPE = 2, GLOBAL_LINKAGE = 5, LAST_PLAIN_FIELD = 11 };
enum { VARIABLE_FLAGS = 3, VARIABLE_VALUE = 4 };
enum { FUNCTION_CONVENTION = 3, FUNCTION_IS_DECLARED = 4, FUNCTION_ATTRIBUTES = 6 };
enum { METADATA_VALUE = 2 };
