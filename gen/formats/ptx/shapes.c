#include "formats/ptx/shapes.h"

#include "base/arena.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/symbols.h"
#include "formats/ptx/token.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

uint64_t shape_mix(uint64_t hash, uint64_t more)
{
    const uint64_t both[] = {hash, more};
    return XXH3_64bits(both, sizeof both) | 1U;
}

uint64_t shape_mix_text(uint64_t hash, Bytes text)
{
    return XXH3_64bits_withSeed(text.data, text.size, hash) | 1U;
}

static bool is_hint(Bytes modifier)
{
    if (bytes_start(modifier, ".L1::") || bytes_start(modifier, ".L2::"))
        return true;
    return opcode_among(modifier, ".nc .ca .cg .cs .lu .cv .wb .wt .uni");
}

static uint64_t hash_without_hints(Bytes opcode)
{
    uint64_t hash = 0;
    for (Bytes part = modifier_next(&opcode); part.size; part = modifier_next(&opcode))
        if (!is_hint(part))
            hash = shape_mix_text(hash, part);
    return hash;
}

static uint64_t hash_comments(uint64_t hash, Bytes rest)
{
    if (!memchr(rest.data, '/', rest.size))
        return hash;
    for (Bytes token = token_next_any(&rest); token.size; token = token_next_any(&rest))
        if (token_is_comment(token) && !bytes_start(token, "// callseq "))
            hash = shape_mix_text(hash, token);
    return hash;
}

static bool is_constant(Bytes token)
{
    return isdigit((unsigned char)*token.data) || *token.data == '+' || *token.data == '-';
}

static void hash_statement(Statement *statement)
{
    const Bytes opcode = statement->opcode;
    statement->plain_opcode = shape_mix(hash_without_hints(opcode), statement->kind);
    statement->comments = hash_comments(hash_comments(0, statement->lead), statement->text);
    statement->shape = shape_mix_text(statement->plain_opcode, opcode);
    statement->outline = statement->plain_opcode;
    size_t mentions = 0;
    size_t asides = 0;
    Bytes rest = statement->text;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        if (token.data >= opcode.data && token.data < opcode.data + opcode.size)
            continue;
        while (asides < statement->asides.count && statement->asides.items[asides].text.data < token.data)
            asides++;
        const bool is_aside =
            asides < statement->asides.count && statement->asides.items[asides].text.data == token.data;
        if (is_aside && statement->asides.items[asides].kind != ASIDE_INNER_SYMBOL)
            continue;
        statement->operands = shape_mix_text(statement->operands, token);
        uint64_t stem = 0;
        if (mentions < statement->mentions.count && statement->mentions.items[mentions].at == token.data) {
            const PtxSymbol *symbol = statement->mentions.items[mentions++].symbol;
            const size_t size = strlen(symbol->name);
            stem = symbol->shape;
            token = (Bytes){token.data + size, token.size - size};
        }
        statement->shape = shape_mix_text(statement->shape ^ stem, token);
        if (stem || !is_constant(token))
            statement->outline = shape_mix_text(statement->outline ^ stem, token);
    }
}

uint64_t frame_of(const Statement *statement)
{
    const StatementKind kind = statement->kind;
    if (kind == STATEMENT_HEADING || kind == STATEMENT_OPEN || kind == STATEMENT_CLOSE)
        return statement->plain_opcode;
    return 0;
}

uint64_t identity_of(const Statement *statement)
{
    if (statement->kind == STATEMENT_DIRECTIVE)
        return bytes_are(statement->opcode, ".pragma") ? statement->shape : statement->plain_opcode;
    if (statement->kind == STATEMENT_DECLARATION && statement->mentions.count) {
        const PtxSymbol *symbol = statement->mentions.items[0].symbol;
        return shape_mix(symbol->shape, symbol->kind);
    }
    return frame_of(statement);
}

static bool is_commutative(const Statement *statement)
{
    if (!statement->mentions.count || !statement->mentions.items[0].is_write)
        return false;
    if (opcode_among(statement->opcode, "mad fma"))
        return statement->mentions.count == 4;
    return opcode_among(statement->opcode, "add mul and or xor min max") && statement->mentions.count == 3;
}

size_t mention_role(const Mention *mention)
{
    const size_t position = (size_t)(mention - mention->statement->mentions.items);
    return position == 2 && mention->statement->is_commutative ? 1 : position;
}

static bool is_boundary(const Statement *statement)
{
    EACH (mention, statement->mentions)
        if (mention->symbol->kind == SYMBOL_LABEL)
            return true;
    return statement->kind == STATEMENT_OPEN || statement->kind == STATEMENT_CLOSE ||
           opcode_among(statement->opcode, "brx ret exit");
}

static bool is_pure(Bytes opcode)
{
    static const char pure[] = ".pragma abs add and bfe bfi bfind bmsk brev clz cnot copysign cos cvt cvta "
                               "div dp2a dp4a ex2 fma fns "
                               "isspacep lg2 lop3 mad mad24 max min mov mul mul24 neg not or popc prmt rcp "
                               "rem rsqrt sad selp set setp "
                               "shf shl shr sin slct sqrt sub szext tanh testp xor";
    return opcode_among(opcode, pure) && !bytes_contain(opcode, ".cc");
}

// As are those in which the toolkit's headers convert and compute with 16-bit floats.
static bool is_pure_block(Bytes rest)
{
    for (RawStatement piece = piece_next(&rest); piece.text.size; piece = piece_next(&rest)) {
        const bool is_brace = piece.kind == STATEMENT_OPEN || piece.kind == STATEMENT_CLOSE;
        if (!is_brace && !opcode_among(piece.opcode, ".reg") && !is_pure(piece.opcode))
            return false;
    }
    return true;
}

// An instruction that is not known to be pure has an effect.
static bool has_effect(const Statement *statement)
{
    if (statement->is_boundary || bytes_contain(statement->text, "%clock") ||
        bytes_contain(statement->text, "%globaltimer"))
        return true;
    if (statement->kind == STATEMENT_BLOCK)
        return !is_pure_block(statement->text);
    return statement->kind == STATEMENT_INSTRUCTION && !bytes_start(statement->opcode, "ld.param") &&
           !is_pure(statement->opcode);
}

// The parameter or variable that a pointer comes from, or 0. An index is scaled on its way, and so loses its
// own.
static uint64_t origin_of(const Statement *statement)
{
    if (statement->kind == STATEMENT_DECLARATION && statement->mentions.count)
        return statement->mentions.items[0].symbol->shape;
    if (bytes_start(statement->opcode, "ld.param"))
        return bytes_contain(statement->opcode, "64") ? statement->shape : 0;
    if (!opcode_among(statement->opcode, "mov add sub cvt cvta selp mad"))
        return 0;
    if (opcode_among(statement->opcode, "mad") && statement->mentions.count)
        return LAST(statement->mentions).symbol->origin;
    EACH (mention, statement->mentions)
        if (!mention->is_write && mention->symbol->origin)
            return mention->symbol->origin;
    return 0;
}

static uint64_t family_of(const Statement *statement)
{
    EACH (mention, statement->mentions)
        if (mention->is_address)
            return shape_mix(statement->plain_opcode, mention->symbol->origin);
    return statement->shape;
}

// The order of the text stands in for the flow of control: most registers are written once.
static void hash_inputs(Listing *listing)
{
    EACH (statement, listing->statements) {
        statement->family = family_of(statement);
        statement->inputs = statement->shape;
        EACH (mention, statement->mentions)
            if (!mention->is_write)
                statement->inputs += shape_mix(mention->symbol->inputs, mention_role(mention));
        const uint64_t origin = origin_of(statement);
        for (size_t i = 0; i < statement->mentions.count; i++) {
            const Mention *mention = &statement->mentions.items[i];
            if (mention->is_write) {
                mention->symbol->inputs = shape_mix(statement->inputs, i);
                mention->symbol->origin = origin;
            }
        }
    }
}

static void hash_users(Listing *listing)
{
    for (size_t index = listing->statements.count; index--;) {
        Statement *statement = &listing->statements.items[index];
        statement->users = statement->shape;
        EACH (mention, statement->mentions)
            if (mention->is_write)
                statement->users = shape_mix(statement->users, mention->symbol->users);
        // A sum, since the order of the users does not matter.
        EACH (mention, statement->mentions)
            if (!mention->is_write)
                mention->symbol->users += shape_mix(statement->users, mention_role(mention));
    }
}

static void find_blocks(Listing *listing)
{
    const Statement *boundary = listing->statements.items;
    EACH (statement, listing->statements) {
        statement->opener = boundary;
        if (statement->is_boundary)
            boundary = statement;
    }
}

Listing *listing_read(Bytes function)
{
    Listing *listing = NEW(Listing);
    *listing = statements_split(function);
    symbols_resolve(listing);
    EACH (statement, listing->statements) {
        hash_statement(statement);
        statement->is_commutative = is_commutative(statement);
        statement->is_boundary = is_boundary(statement);
        statement->has_effect = has_effect(statement);
    }
    hash_inputs(listing);
    hash_users(listing);
    find_blocks(listing);
    return listing;
}
