#include "edits/merge/value_numbers.h"

#include "base/arena.h"
#include "formats/ptx/shapes.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/token.h"

#include <string.h>

typedef struct {
    Numbering numbering;
    uint64_t *values;
    // Of the statement at hand. The guard counts with the first, which is the result.
    VEC(uint64_t) operands;
} Numberer;

static uint64_t number_token(const Numberer *numberer, Bytes token, const Mention *mention)
{
    if (mention) {
        const PtxSymbol *symbol = mention->symbol;
        const uint64_t value = mention->is_write ? 1 : numberer->values[symbol->index];
        return value && token.size == strlen(symbol->name) ? value : shape_mix_text(value, token);
    }
    const bool is_float = bytes_start(token, "0f") || bytes_start(token, "0d");
    return is_float && numberer->numbering == NUMBERING_ROUGH ? 1 : shape_mix_text(0, token);
}

static void number_operands(Numberer *numberer, const Statement *statement)
{
    const Bytes opcode = statement->opcode;
    size_t next = 0;
    numberer->operands.count = 0;
    PUSH(&numberer->operands, 0);
    Bytes rest = statement->text;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        if (*token.data == ';' || (token.data >= opcode.data && token.data < opcode.data + opcode.size))
            continue;
        if (*token.data == ',') {
            PUSH(&numberer->operands, 0);
            continue;
        }
        const Mention *mention = NULL;
        if (next < statement->mentions.count && statement->mentions.items[next].at == token.data)
            mention = &statement->mentions.items[next++];
        const uint64_t number = number_token(numberer, token, mention);
        uint64_t *operand = &LAST(numberer->operands);
        *operand = *operand ? shape_mix(*operand, number) : number;
    }
}

// `mnemonic` stands in for the statement's own.
static uint64_t number_opcode(const Numberer *numberer, const Statement *statement, Bytes mnemonic)
{
    const bool is_rough = numberer->numbering == NUMBERING_ROUGH && is_float_arithmetic(statement);
    uint64_t number = shape_mix_text(0, mnemonic);
    Bytes rest = statement->opcode;
    modifier_next(&rest);
    for (Bytes part = modifier_next(&rest); part.size; part = modifier_next(&rest))
        if (!is_rough || !opcode_among(part, ".rn .rz .rm .rp .approx .full .ftz"))
            number = shape_mix_text(number, part);
    return number;
}

static uint64_t number_commutative(uint64_t opcode, uint64_t a, uint64_t b)
{
    return shape_mix(opcode, shape_mix(a, 0) + shape_mix(b, 0));
}

static uint64_t number_expression(const Numberer *numberer, const Statement *statement)
{
    const uint64_t *operand = numberer->operands.items;
    const size_t count = numberer->operands.count;
    const bool is_simple = operand[0] == 1 && statement->kind == STATEMENT_INSTRUCTION;
    if (is_simple && count == 2 && opcode_among(statement->opcode, "mov"))
        return operand[1];
    if (is_simple && count == 4 && numberer->numbering == NUMBERING_ROUGH && is_float_arithmetic(statement)) {
        const uint64_t product =
            number_commutative(number_opcode(numberer, statement, bytes_of("mul")), operand[1], operand[2]);
        return number_commutative(number_opcode(numberer, statement, bytes_of("add")), product, operand[3]);
    }
    uint64_t number = number_opcode(numberer, statement, opcode_mnemonic(statement->opcode));
    if (is_simple && count == 3 && opcode_among(statement->opcode, "add mul"))
        return number_commutative(number, operand[1], operand[2]);
    EACH (each, numberer->operands)
        number = shape_mix(number, *each);
    return number;
}

// Each lane of a vector counts as a load of its own.
static bool is_load_by_lane(const Effects *effects)
{
    size_t lanes = 0;
    EACH (mention, effects->statement->mentions) {
        if (mention_steers(mention) && !mention->is_address)
            return false;
        lanes += mention->is_write;
    }
    return effects->element_size >= 4 && !effects->writes && lanes * effects->element_size == effects->size;
}

static uint64_t number_lane(const Numberer *numberer, const Effects *load, size_t lane)
{
    const uint64_t base = load->base ? numberer->values[load->base->index] : load->base_shape;
    const uint64_t address = shape_mix(base, (uint64_t)load->offset + lane * load->element_size);
    const bool is_signed = bytes_contain(load->statement->opcode, ".s32");
    return shape_mix(shape_mix(address, load->space), shape_mix(load->element_size, is_signed));
}

static void number_statement(Numberer *numberer, const Effects *effects)
{
    number_operands(numberer, effects->statement);
    const uint64_t expression = number_expression(numberer, effects->statement);
    const bool is_load = is_load_by_lane(effects);
    size_t lane = 0;
    EACH (mention, effects->statement->mentions) {
        if (!mention->is_write)
            continue;
        uint64_t number = lane ? shape_mix(expression, lane) : expression;
        if (is_load)
            number = number_lane(numberer, effects, lane);
        uint64_t *value = &numberer->values[mention->symbol->index];
        *value = mention->symbol->writes > 1 ? shape_mix(*value, number) : number;
        lane++;
    }
}

const uint64_t *value_numbers(const DependenceGraph *graph, Numbering numbering)
{
    const Listing *listing = graph->listing;
    Numberer numberer = {.numbering = numbering,
                         .values = arena_alloc(listing->symbols.count * sizeof(uint64_t))};
    EACH (statement, listing->statements) {
        if (statement->kind != STATEMENT_DECLARATION) {
            number_statement(&numberer, &graph->effects[statement->index]);
            continue;
        }
        EACH (mention, statement->mentions)
            if (mention->symbol->kind == SYMBOL_VARIABLE)
                numberer.values[mention->symbol->index] = shape_mix(statement->shape, mention->symbol->shape);
    }
    return numberer.values;
}
