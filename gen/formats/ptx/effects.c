#include "formats/ptx/effects.h"

#include "formats/ptx/shapes.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/token.h"

#include <ctype.h>
#include <stdlib.h>

static size_t number_in(Bytes modifier)
{
    return strtoul(str_copy(modifier.data, modifier.size) + 2, NULL, 10);
}

static StateSpace space_named(Bytes modifier)
{
    static const char *const names[] = {[SPACE_GLOBAL] = ".global",
                                        [SPACE_SHARED] = ".shared",
                                        [SPACE_LOCAL] = ".local",
                                        [SPACE_CONST] = ".const",
                                        [SPACE_PARAM] = ".param"};
    for (StateSpace space = SPACE_GLOBAL; space <= SPACE_PARAM; space++)
        if (bytes_start(modifier, names[space]))
            return space;
    return SPACE_GENERIC;
}

static void read_modifiers(Effects *effects, Bytes rest)
{
    size_t lanes = 1;
    for (Bytes part = modifier_next(&rest); part.size; part = modifier_next(&rest)) {
        if (space_named(part) != SPACE_GENERIC)
            effects->space = space_named(part);
        else if (opcode_among(part, ".v2 .v4 .v8"))
            lanes = number_in(part);
        else if (opcode_among(part, ".volatile .relaxed .acquire .release .mmio"))
            effects->is_handshake = true;
        else if (opcode_among(part,
                              ".b8 .b16 .b32 .b64 .b128 .u8 .u16 .u32 .u64 .s8 .s16 .s32 .s64 .f32 .f64"))
            effects->element_size = number_in(part) / 8;
    }
    effects->size = lanes * effects->element_size;
}

// Only [base], [base+N] and [base+-N].
static bool read_address(Effects *effects, Bytes rest)
{
    Bytes token = token_next(&rest);
    while (token.size && *token.data != '[')
        token = token_next(&rest);
    const Bytes base = token_next(&rest);
    effects->base_shape = shape_mix_text(0, base);
    EACH (mention, effects->statement->mentions)
        if (mention->at == base.data) {
            effects->base = mention->symbol;
            effects->base_shape = mention->symbol->shape;
        }
    bool is_negative = false;
    for (token = token_next(&rest); bytes_are(token, "+") || bytes_are(token, "-"); token = token_next(&rest))
        is_negative ^= *token.data == '-';
    if (token.size && isdigit((unsigned char)*token.data)) {
        char *end = NULL;
        const long long offset = strtoll(str_copy(token.data, token.size), &end, 0);
        if (*end || offset > INT32_MAX)
            return false;
        effects->offset = is_negative ? -offset : offset;
        token = token_next(&rest);
    }
    return bytes_are(token, "]");
}

static bool read_access(Effects *effects)
{
    const Statement *statement = effects->statement;
    if (!opcode_among(statement->opcode, "ld ldu st") || bytes_contain(statement->opcode, ".async"))
        return false;
    read_modifiers(effects, statement->opcode);
    if (!effects->size || !read_address(effects, statement->text))
        return false;
    effects->writes = opcode_among(statement->opcode, "st");
    // Nothing changes the function's own parameters, or read-only data.
    const bool is_parameter =
        effects->space == SPACE_PARAM && !(effects->base && effects->base->kind == SYMBOL_VARIABLE);
    const bool is_constant = effects->space == SPACE_CONST || bytes_contain(statement->opcode, ".nc");
    effects->reads = !effects->writes && !is_parameter && !is_constant;
    return true;
}

static bool may_leave(Bytes rest)
{
    for (RawStatement piece = piece_next(&rest); piece.text.size; piece = piece_next(&rest))
        if (opcode_among(piece.opcode, "ret exit trap"))
            return true;
    return false;
}

// __syncthreads, which all threads of a block reach at the same instruction.
static bool is_block_barrier(const Statement *statement)
{
    return bytes_are(statement->opcode, "bar.sync") && !bytes_contain(statement->text, ",");
}

Effects effects_of(const Statement *statement)
{
    Effects effects = {.statement = statement};
    if (read_access(&effects))
        return effects;
    effects = (Effects){.statement = statement};
    const Bytes opcode = statement->opcode;
    if (!statement->has_effect || frame_of(statement) ||
        opcode_among(opcode, "shfl vote match redux activemask mma movmatrix prefetch prefetchu"))
        return effects;
    effects.branches = statement->is_boundary || may_leave(statement->text);
    if (effects.branches && statement->kind != STATEMENT_BLOCK)
        return effects;
    effects.is_barrier = opcode_among(opcode, "bar barrier membar fence");
    effects.is_handshake = !is_block_barrier(statement);
    effects.reads = !effects.is_barrier;
    effects.writes = true;
    return effects;
}

bool mention_steers(const Mention *mention)
{
    return mention->is_address || mention->at < mention->statement->opcode.data;
}

bool is_float_arithmetic(const Statement *statement)
{
    const Bytes opcode = statement->opcode;
    return opcode_among(opcode, "add sub mul fma mad div rcp sqrt rsqrt sin cos lg2 ex2 tanh neg abs") &&
           (bytes_contain(opcode, ".f32") || bytes_contain(opcode, ".f64"));
}
