#include "edits/merge/pairing.h"

#include "edits/merge/alignment.h"
#include "formats/ptx/shapes.h"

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

static void add_candidates(Aligner *aligner, const PtxSymbol *symbol, KeyOf *key, bool is_second)
{
    EACH (mention, symbol->mentions) {
        Statement *statement = (*mention)->statement;
        if (statement->twin || !key(statement))
            continue;
        PUSH(&aligner->candidates, {shape_mix(key(statement), mention_role(*mention)), statement, is_second});
    }
}

static size_t other_position(size_t position, bool is_swapped)
{
    if (is_swapped && (position == 1 || position == 2))
        return 3 - position;
    return position;
}

// By the statements that first name the two.
static size_t likeness(Mention a, Mention b)
{
    const Statement *first = a.symbol->mentions.items[0]->statement;
    const Statement *second = b.symbol->mentions.items[0]->statement;
    if (first->twin || second->twin)
        return first->twin == second ? 2 : 0;
    return first->outline == second->outline ? 1 : 0;
}

static bool seems_swapped(const Statement *first, const Statement *second)
{
    if (!first->is_commutative || !second->is_commutative)
        return false;
    const Mention *a = first->mentions.items;
    const Mention *b = second->mentions.items;
    return likeness(a[1], b[2]) + likeness(a[2], b[1]) > likeness(a[1], b[1]) + likeness(a[2], b[2]);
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
        const bool is_swapped = seems_swapped(known.first, known.second);
        for (size_t i = 0; i < known.first->mentions.count; i++) {
            PtxSymbol *first = known.first->mentions.items[i].symbol;
            PtxSymbol *second = known.second->mentions.items[other_position(i, is_swapped)].symbol;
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

static void propose(PtxSymbol *symbol, PtxSymbol *twin)
{
    if (symbol->twin && symbol->twin != twin)
        symbol->is_ambiguous = true;
    symbol->twin = twin;
}

static bool is_unwritten(const PtxSymbol *symbol)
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
    EACH (statement, old_base->statements) {
        if (!statement->twin)
            continue;
        statement->is_swapped = statement->twin->is_swapped = seems_swapped(statement, statement->twin);
        statement->is_same = is_renamed_as(statement, statement->twin);
    }
}

const Mention *mention_in_twin(const Mention *mention)
{
    const Statement *statement = mention->statement;
    const size_t position =
        other_position((size_t)(mention - statement->mentions.items), statement->is_swapped);
    if (!statement->twin || position >= statement->twin->mentions.count)
        return NULL;
    return &statement->twin->mentions.items[position];
}

static bool names_twins(const Statement *statement, const Statement *now, bool is_swapped)
{
    for (size_t i = 0; i < now->mentions.count; i++)
        if (statement->mentions.items[i].symbol->twin !=
            now->mentions.items[other_position(i, is_swapped)].symbol)
            return false;
    return true;
}

bool is_renamed_as(const Statement *statement, const Statement *now)
{
    if (statement->shape != now->shape || statement->mentions.count != now->mentions.count)
        return false;
    return names_twins(statement, now, false) || (now->is_commutative && names_twins(statement, now, true));
}

static void forget_twins(Listing *listing)
{
    EACH (statement, listing->statements) {
        statement->twin = NULL;
        statement->is_same = statement->is_swapped = false;
    }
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
    EACH (pair, aligner->pairs)
        if (!pair->first->twin && !pair->second->twin)
            make_twins(pair->first, pair->second);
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
