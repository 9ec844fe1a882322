#include "edits/merge/edit_pairing.h"

#include "edits/merge/alignment.h"
#include "formats/ptx/shapes.h"

#include <string.h>
#include <xxhash.h>

static uint64_t text_key(const Statement *statement)
{
    return shape_mix(statement->shape, statement->operands);
}

bool has_same_text(const Statement *a, const Statement *b)
{
    return a->shape == b->shape && a->operands == b->operands;
}

static uint64_t single_text_key(const Statement *statement)
{
    return statement->twin ? 0 : text_key(statement);
}

// A statement changes in place only into one that is as free to move.
static uint64_t change_key(const Statement *statement, uint64_t kept)
{
    if (statement->moved || statement->kind == STATEMENT_LABEL || !kept)
        return 0;
    return shape_mix(shape_mix(kept, statement->kind),
                     shape_mix(statement->has_effect, statement->is_boundary));
}

static uint64_t kept_operands_key(const Statement *statement)
{
    return change_key(statement, statement->kind == STATEMENT_INSTRUCTION ? statement->operands : 0);
}

static uint64_t kept_result_key(const Statement *statement)
{
    EACH (mention, statement->mentions)
        if (mention->is_write)
            return change_key(statement, XXH3_64bits(mention->symbol->name, strlen(mention->symbol->name)));
    return 0;
}

static uint64_t kept_opcode_key(const Statement *statement)
{
    return change_key(statement, statement->kind == STATEMENT_DECLARATION ? 0 : statement->plain_opcode);
}

static PtxSymbol *namesake(const Listing *listing, const PtxSymbol *symbol)
{
    if (symbol->kind == SYMBOL_RANGE)
        return map_get(&listing->ranges, symbol->name);
    if (!symbol->range)
        return map_get(&listing->names, symbol->name);
    const PtxSymbol *range = symbol->range->edited;
    return range ? map_get(&range->members, symbol->name) : NULL;
}

static void keep_as_edited(Listing *listing)
{
    EACH (statement, listing->statements) {
        statement->edited = statement->twin;
        statement->twin = NULL;
    }
}

void pair_with_edit(Listing *old_base, Listing *edit)
{
    Aligner aligner = {.first = old_base, .second = edit};
    align_anywhere(&aligner, frame_of, KEYS_UNIQUE);
    align_in_order(&aligner, text_key);
    pair_all(&aligner, single_text_key, KEYS_ALL);
    EACH (pair, aligner.pairs) {
        pair->first->moved = pair->second;
        pair->second->moved = pair->first;
    }
    align_in_order(&aligner, kept_operands_key);
    align_in_order(&aligner, kept_result_key);
    align_in_order(&aligner, kept_opcode_key);
    keep_as_edited(old_base);
    keep_as_edited(edit);
    EACH (symbol, edit->symbols) {
        PtxSymbol *old = (*symbol)->depth ? NULL : namesake(old_base, *symbol);
        if (old && old->kind == (*symbol)->kind) {
            old->edited = *symbol;
            (*symbol)->edited = old;
        }
    }
}
