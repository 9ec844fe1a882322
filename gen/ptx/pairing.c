#include "ptx/pairing.h"

#include "ptx/alignment.h"
#include "ptx/shapes.h"

#include <string.h>
#include <xxhash.h>

static uint64_t frame_key(const Statement *statement)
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
        const Symbol *symbol = statement->mentions.items[0].symbol;
        return shape_mix(symbol->shape, symbol->kind);
    }
    return frame_key(statement);
}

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

static Symbol *namesake(const Listing *listing, const Symbol *symbol)
{
    if (symbol->kind == SYMBOL_RANGE)
        return map_get(&listing->ranges, symbol->name);
    if (!symbol->range)
        return map_get(&listing->names, symbol->name);
    const Symbol *range = symbol->range->edited;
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
    align_anywhere(&aligner, frame_key, KEYS_UNIQUE);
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
        Symbol *old = (*symbol)->depth ? NULL : namesake(old_base, *symbol);
        if (old && old->kind == (*symbol)->kind) {
            old->edited = *symbol;
            (*symbol)->edited = old;
        }
    }
}

// A barrier or a label has nothing but its place to be known by.
static uint64_t flow_key(const Statement *statement, uint64_t key)
{
    return statement->mentions.count && statement->kind != STATEMENT_LABEL ? key : 0;
}

static uint64_t inputs_key(const Statement *statement)
{
    return flow_key(statement, statement->inputs);
}

static uint64_t users_key(const Statement *statement)
{
    EACH (mention, statement->mentions)
        if (mention->is_write)
            return flow_key(statement, statement->users);
    return 0;
}

static uint64_t shape_key(const Statement *statement)
{
    return statement->shape;
}

static uint64_t outline_key(const Statement *statement)
{
    return statement->outline;
}

static uint64_t family_key(const Statement *statement)
{
    return statement->has_effect && !statement->is_boundary ? flow_key(statement, statement->family) : 0;
}

// Another operator in the same place.
static uint64_t pure_key(const Statement *statement)
{
    if (statement->has_effect || statement->kind != STATEMENT_INSTRUCTION)
        return 0;
    uint64_t key = 1;
    EACH (mention, statement->mentions)
        if (!mention->is_write)
            key = shape_mix(key, mention->symbol->inputs);
    return key;
}

static void add_candidates(Aligner *aligner, const Symbol *symbol, KeyOf *key, bool is_second)
{
    EACH (mention, symbol->mentions) {
        Statement *statement = (*mention)->statement;
        if (statement->twin || !key(statement))
            continue;
        const size_t position = (size_t)(*mention - statement->mentions.items);
        PUSH(&aligner->candidates, {shape_mix(key(statement), position), statement, is_second});
    }
}

// Where twins name a symbol each, the other statements that name those two are likely to be twins as well.
static void spread(Aligner *aligner, KeyOf *key, size_t visit)
{
    Pairs *queue = &aligner->anchors;
    queue->count = 0;
    EACH (statement, aligner->first->statements)
        if (statement->twin)
            PUSH(queue, {statement, statement->twin});
    for (size_t next = 0; next < queue->count; next++) {
        const Pair known = queue->items[next];
        if (known.first->mentions.count != known.second->mentions.count)
            continue;
        for (size_t i = 0; i < known.first->mentions.count; i++) {
            Symbol *first = known.first->mentions.items[i].symbol;
            Symbol *second = known.second->mentions.items[i].symbol;
            if (first->visit == visit || second->visit == visit)
                continue;
            first->visit = second->visit = visit;
            add_candidates(aligner, first, key, false);
            add_candidates(aligner, second, key, true);
            pair_candidates(aligner, KEYS_UNIQUE);
            EACH (pair, aligner->pairs)
                if (!pair->first->twin && !pair->second->twin) {
                    make_twins(pair->first, pair->second);
                    PUSH(queue, *pair);
                }
        }
    }
}

static void propose(Symbol *symbol, Symbol *twin)
{
    if (symbol->twin && symbol->twin != twin)
        symbol->is_ambiguous = true;
    symbol->twin = twin;
}

static bool is_unwritten(const Symbol *symbol)
{
    return !symbol->inputs;
}

// Symbols are twins if twins write them, and no two twins disagree.
static void pair_symbols(Listing *old_base, Listing *new_base)
{
    EACH (statement, old_base->statements) {
        const Statement *twin = statement->twin;
        for (size_t i = 0; twin && i < statement->mentions.count && i < twin->mentions.count; i++) {
            const Mention old = statement->mentions.items[i];
            const Mention now = twin->mentions.items[i];
            const bool is_evidence =
                (old.is_write && now.is_write) || (is_unwritten(old.symbol) && is_unwritten(now.symbol));
            if (is_evidence && old.symbol->shape == now.symbol->shape &&
                old.symbol->kind == now.symbol->kind) {
                propose(old.symbol, now.symbol);
                propose(now.symbol, old.symbol);
            }
        }
    }
    EACH (symbol, old_base->symbols)
        if ((*symbol)->twin && ((*symbol)->is_ambiguous || (*symbol)->twin->is_ambiguous))
            (*symbol)->twin = NULL;
    EACH (symbol, new_base->symbols)
        if ((*symbol)->twin && (*symbol)->twin->twin != *symbol)
            (*symbol)->twin = NULL;
    EACH (statement, old_base->statements)
        statement->is_same = statement->twin && is_renamed_as(statement, statement->twin);
}

bool is_renamed_as(const Statement *statement, const Statement *now)
{
    if (statement->shape != now->shape || statement->mentions.count != now->mentions.count)
        return false;
    for (size_t i = 0; i < now->mentions.count; i++)
        if (statement->mentions.items[i].symbol->twin != now->mentions.items[i].symbol)
            return false;
    return true;
}

static void forget_twins(Listing *listing)
{
    EACH (statement, listing->statements)
        statement->twin = NULL;
    EACH (symbol, listing->symbols) {
        (*symbol)->twin = NULL;
        (*symbol)->is_ambiguous = false;
    }
}

static bool pair_if_renumbered(Listing *old_base, Listing *new_base)
{
    if (old_base->statements.count != new_base->statements.count)
        return false;
    EACH (statement, old_base->statements)
        make_twins(statement, &new_base->statements.items[statement->index]);
    pair_symbols(old_base, new_base);
    EACH (statement, old_base->statements)
        if (!statement->is_same) {
            forget_twins(old_base);
            forget_twins(new_base);
            return false;
        }
    return true;
}

static void pair_by_flow(Aligner *aligner, KeyOf *key)
{
    pair_all(aligner, key, KEYS_UNIQUE);
    EACH (pair, aligner->pairs) {
        Statement *old = pair->first;
        Statement *now = pair->second;
        if (!old->twin && !now->twin) {
            make_twins(old, now);
        } else if (old->twin != now) {
            old->is_contested = true;
            if (now->twin)
                now->twin->is_contested = true;
        }
    }
}

bool pair_bases(Listing *old_base, Listing *new_base)
{
    if (pair_if_renumbered(old_base, new_base))
        return true;
    // From the strongest evidence to the weakest.
    Aligner aligner = {.first = old_base, .second = new_base};
    size_t visit = 0;
    align_anywhere(&aligner, identity_of, KEYS_ALL);
    pair_by_flow(&aligner, inputs_key);
    pair_by_flow(&aligner, users_key);
    spread(&aligner, shape_key, ++visit);
    spread(&aligner, outline_key, ++visit);
    align_in_order(&aligner, shape_key);
    spread(&aligner, shape_key, ++visit);
    spread(&aligner, outline_key, ++visit);
    align_in_order(&aligner, outline_key);
    align_in_order(&aligner, pure_key);
    align_anywhere(&aligner, family_key, KEYS_BALANCED);
    pair_symbols(old_base, new_base);
    return false;
}
