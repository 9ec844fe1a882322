#include "inspect/verify/stores.h"

#include "base/arena.h"
#include "formats/ptx/declaration.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/token.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ORIGINS = 64, MOST_ROUNDS = 8, FIRST_OPERANDS = 4 };

// What a register, a parameter or a variable may hold, wherever in the function that is.
typedef struct {
    uint64_t origins; // a bit for each of the uses
    uint32_t types;   // a bit for each ElementType
    size_t parameter; // from 1, if it is the address of one
} Value;

typedef VEC(Value *) Values;

typedef struct {
    Bytes opcode;
    ElementType type; // the opcode's first
    Values operands[FIRST_OPERANDS];
    size_t address, offset; // the operand in brackets, from 1, and its constant
} FlowInstruction;

typedef struct {
    KernelStores *stores;
    Map values, opcode_types;
    VEC(FlowInstruction) instructions;
    bool has_changed;
} Flow;

static bool origins_equal(AddressOrigin a, AddressOrigin b)
{
    return str_equal(a.variable, b.variable) && a.parameter == b.parameter && a.offset == b.offset &&
           a.is_indirect == b.is_indirect;
}

static uint64_t origin_bit(KernelStores *stores, AddressOrigin origin)
{
    size_t index = 0;
    while (index < stores->uses.count && !origins_equal(stores->uses.items[index].origin, origin))
        index++;
    if (index == MOST_ORIGINS)
        return 0;
    if (index == stores->uses.count)
        PUSH(&stores->uses, {.origin = origin});
    return 1ULL << index;
}

static Value *value_named(Flow *flow, Bytes name)
{
    Value *value = map_get_bytes(&flow->values, name);
    if (!value) {
        value = NEW(Value);
        map_put(&flow->values, str_copy(name.data, name.size), value);
    }
    return value;
}

// Bits without a type count as unsigned.
static ElementType first_type(Flow *flow, Bytes opcode)
{
    ElementType *type = map_get_bytes(&flow->opcode_types, opcode);
    if (type)
        return *type;
    type = NEW(ElementType);
    map_put(&flow->opcode_types, str_copy(opcode.data, opcode.size), type);
    const StrList words = token_words(opcode);
    EACH (word, words)
        if (*type == ELEMENT_UNKNOWN)
            *type = element_named(str_among(*word, "b8 b16 b32 b64") ? str_concat("u", *word + 1) : *word);
    return *type;
}

static void add_instruction(Flow *flow, RawStatement statement)
{
    FlowInstruction instruction = {statement.opcode, .type = first_type(flow, statement.opcode)};
    const char *start = statement.opcode.data + statement.opcode.size;
    Bytes rest = {start, (size_t)(statement.text.data + statement.text.size - start)};
    size_t operand = 0;
    int depth = 0;
    for (Bytes token = token_next(&rest); token.size && operand < FIRST_OPERANDS; token = token_next(&rest)) {
        depth += !!strchr("{[(", *token.data) - !!strchr("}])", *token.data);
        if (*token.data == ',' && !depth)
            operand++;
        else if (*token.data == '[' && !instruction.address)
            instruction.address = operand + 1;
        else if (token_is_identifier(token))
            PUSH(&instruction.operands[operand], value_named(flow, token));
        else if (instruction.address == operand + 1 && *token.data >= '0' && *token.data <= '9')
            instruction.offset = strtoul(token.data, NULL, 0);
    }
    PUSH(&flow->instructions, instruction);
}

static Value joined(const FlowInstruction *instruction, size_t first, size_t end)
{
    Value all = {0};
    for (size_t i = first; i < end; i++)
        EACH (value, instruction->operands[i]) {
            all.origins |= (*value)->origins;
            all.types |= (*value)->types;
            all.parameter = (*value)->parameter ? (*value)->parameter : all.parameter;
        }
    return all;
}

static Value address_of(const FlowInstruction *instruction)
{
    return instruction->address ? joined(instruction, instruction->address - 1, instruction->address)
                                : (Value){0};
}

static Value loaded(Flow *flow, const FlowInstruction *load, size_t lane)
{
    const Value address = address_of(load);
    Value value = {0};
    if (element_size(load->type) != sizeof(uint64_t) || element_is_float(load->type))
        return value;
    if (address.parameter)
        value.origins =
            origin_bit(flow->stores, (AddressOrigin){.parameter = address.parameter - 1,
                                                     .offset = load->offset + lane * sizeof(uint64_t)});
    for (size_t i = 0; i < MOST_ORIGINS; i++)
        if (address.origins >> i & 1) {
            AddressOrigin origin = flow->stores->uses.items[i].origin;
            origin.is_indirect = true;
            value.origins |= origin_bit(flow->stores, origin);
        }
    return value;
}

static Value result_of(Flow *flow, const FlowInstruction *instruction, size_t lane)
{
    const Bytes opcode = instruction->opcode;
    if (opcode_among(opcode, "ld ldu"))
        return loaded(flow, instruction, lane);
    if (opcode_among(opcode, "mov cvta selp prmt"))
        return joined(instruction, 1, 3);
    if (opcode_among(opcode, "shfl"))
        return joined(instruction, 1, 2);
    Value value = {.types = 1U << instruction->type};
    if (opcode_among(opcode, "add sub and or"))
        value.origins = joined(instruction, 1, 3).origins;
    if (opcode_among(opcode, "mad"))
        value.origins = joined(instruction, 3, 4).origins;
    return value;
}

static void propagate(Flow *flow, const FlowInstruction *instruction)
{
    const Values targets = instruction->operands[0];
    for (size_t lane = 0; lane < targets.count && instruction->address != 1; lane++) {
        Value *target = targets.items[lane];
        const Value before = *target;
        const Value result = result_of(flow, instruction, lane);
        target->origins |= result.origins;
        target->types |= result.types;
        if (result.parameter)
            target->parameter = result.parameter;
        flow->has_changed =
            flow->has_changed || before.origins != target->origins || before.types != target->types;
    }
}

static ElementType only_float(uint32_t types)
{
    for (ElementType type = 0; type < ELEMENT_COUNT; type++)
        if (types == 1U << type && element_is_float(type))
            return type;
    return ELEMENT_UNKNOWN;
}

// A store of a constant, or of what was loaded, has no say in the computed type if it fits that.
static void merge_stored(StoredType *known, StoredType more)
{
    if (!known->exists) {
        *known = more;
        return;
    }
    known->has_integers |= more.has_integers;
    const bool is_compatible = known->declared == more.declared;
    if (is_compatible && known->computed == ELEMENT_UNKNOWN)
        known->computed = more.computed;
    else if (known->computed != more.computed && !(is_compatible && more.computed == ELEMENT_UNKNOWN))
        known->is_mixed = true;
    if (known->is_mixed)
        known->computed = ELEMENT_UNKNOWN;
    if (!is_compatible)
        known->declared = ELEMENT_UNKNOWN;
}

static bool is_on_chip(Bytes opcode)
{
    return bytes_contain(opcode, ".shared") || bytes_contain(opcode, ".local") ||
           bytes_contain(opcode, ".param");
}

static void note_access(KernelStores *stores, const FlowInstruction *instruction)
{
    const Bytes opcode = instruction->opcode;
    if (opcode_among(opcode, "cp") && bytes_contain(opcode, ".global.shared"))
        stores->has_tensor_store = true;
    const bool writes = opcode_among(opcode, "st atom red") && !is_on_chip(opcode) && instruction->address;
    const bool reads = !opcode_among(opcode, "st") && instruction->address;
    StoredType stored = {.exists = true, .computed = instruction->type, .declared = instruction->type};
    if (writes && opcode_among(opcode, "st"))
        stored.computed = only_float(joined(instruction, 1, 2).types);
    stored.has_integers = joined(instruction, 1, 2).types & (1U << ELEMENT_I32 | 1U << ELEMENT_I64);
    if (!element_is_float(stored.computed))
        stored.computed = ELEMENT_UNKNOWN;
    if (writes)
        merge_stored(&stores->all, stored);
    // A copy names two addresses.
    const uint64_t origins =
        opcode_among(opcode, "cp") ? joined(instruction, 0, 2).origins : address_of(instruction).origins;
    for (size_t i = 0; i < MOST_ORIGINS; i++)
        if (origins >> i & 1) {
            stores->uses.items[i].is_loaded |= reads;
            if (writes)
                merge_stored(&stores->uses.items[i].stored, stored);
        }
}

static void add_function(KernelStores *stores, const PtxItem *function, PtxItems reached)
{
    Flow flow = {.stores = stores, .has_changed = true};
    const DeclaredList parameters = function->is_kernel ? parameters_of(function) : (DeclaredList){0};
    for (size_t i = 0; i < parameters.count; i++)
        value_named(&flow, bytes_of(parameters.items[i].name))->parameter = i + 1;
    EACH (item, reached)
        if ((*item)->kind == ITEM_VARIABLE && !(*item)->is_generated &&
            !bytes_contain((*item)->text, ".shared"))
            value_named(&flow, bytes_of((*item)->name))->origins =
                origin_bit(stores, (AddressOrigin){.variable = (*item)->name});
    Bytes rest = function_body(function->text);
    for (RawStatement statement = piece_next(&rest); statement.text.size; statement = piece_next(&rest))
        if (statement.kind == STATEMENT_INSTRUCTION)
            add_instruction(&flow, statement);
    for (size_t round = 0; round < MOST_ROUNDS && flow.has_changed; round++) {
        flow.has_changed = false;
        EACH (instruction, flow.instructions)
            propagate(&flow, instruction);
    }
    EACH (instruction, flow.instructions)
        note_access(stores, instruction);
}

Bytes function_body(Bytes function)
{
    Buffer plain = {0};
    add_without_debug_lines(&plain, function);
    Bytes rest = buffer_bytes(&plain);
    while (rest.size && !bytes_are(token_next(&rest), "{"))
        continue;
    return rest;
}

KernelStores kernel_stores(PtxItems reached)
{
    KernelStores stores = {0};
    EACH (item, reached)
        if ((*item)->kind == ITEM_FUNCTION)
            add_function(&stores, *item, reached);
    return stores;
}

MemoryUse stores_through(const KernelStores *stores, AddressOrigin origin)
{
    EACH (use, stores->uses)
        if (origins_equal(use->origin, origin))
            return *use;
    return (MemoryUse){0};
}
