#include "ptx/drift.h"

#include "base/arena.h"
#include "ptx/pairing.h"
#include "ptx/shapes.h"
#include "ptx/statements.h"

#include <stdlib.h>
#include <xxhash.h>

typedef bool Test(const Statement *statement);

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void tally_sort(Tally *tally)
{
    if (tally->count)
        qsort(tally->items, tally->count, sizeof *tally->items, compare_keys);
}

static size_t count_below(const Tally *tally, uint64_t key, bool or_equal)
{
    size_t low = 0;
    for (size_t high = tally->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (tally->items[middle] < key || (or_equal && tally->items[middle] == key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t tally_count(const Tally *tally, uint64_t key)
{
    return count_below(tally, key, true) - count_below(tally, key, false);
}

uint64_t mnemonic_key(const Statement *statement)
{
    const Bytes mnemonic = opcode_mnemonic(statement->opcode);
    return XXH3_64bits_withSeed(mnemonic.data, mnemonic.size, statement->kind);
}

// Whether the twin of its statement names the twin of its symbol, in the same way and place.
static bool has_twin(const Mention *mention)
{
    const Mention *other = mention_in_twin(mention);
    return other && other->symbol == mention->symbol->twin && other->is_write == mention->is_write;
}

static void compare_mentions(Symbol *symbol)
{
    EACH (mention, symbol->mentions) {
        if (has_twin(*mention))
            continue;
        if ((*mention)->is_write)
            symbol->has_other_writers = true;
        else
            symbol->lost_reader = true;
    }
    if (!symbol->twin)
        return;
    EACH (mention, symbol->twin->mentions) {
        if (has_twin(*mention))
            continue;
        if ((*mention)->is_write)
            symbol->has_other_writers = true;
        else
            symbol->gained_reader = true;
    }
}

// A change reaches all that is computed from it, also around loops.
static void find_other_values(const Listing *old_base)
{
    VEC(const Statement *) changed = {0};
    bool *is_queued = arena_alloc(old_base->statements.count * sizeof *is_queued);
    EACH (statement, old_base->statements) {
        bool differs = !statement->is_same;
        EACH (mention, statement->mentions)
            if (mention->symbol->has_other_writers)
                differs = true;
        is_queued[statement->index] = differs;
        if (differs)
            PUSH(&changed, statement);
    }
    for (size_t next = 0; next < changed.count; next++) {
        const Statement *statement = changed.items[next];
        EACH (written, statement->mentions) {
            if (!written->is_write || written->symbol->has_other_value)
                continue;
            written->symbol->has_other_value = true;
            EACH (mention, written->symbol->mentions) {
                const Statement *reader = (*mention)->statement;
                if (!is_queued[reader->index])
                    PUSH(&changed, reader);
                is_queued[reader->index] = true;
            }
        }
    }
}

// (x + 2) * 3 + 5 becomes x * 3 + 11: the product looks as it did, but its 3 is now in the sum as well.
static void find_changed_sums(const Listing *old_base)
{
    for (size_t i = old_base->statements.count; i--;) {
        const Statement *statement = &old_base->statements.items[i];
        const bool passes_on = is_linear(statement);
        bool differs = !statement->twin || statement->twin->shape != statement->shape;
        EACH (mention, statement->mentions)
            if (passes_on && mention->is_write && mention->symbol->feeds_changed_sum)
                differs = true;
        if (!differs)
            continue;
        EACH (mention, statement->mentions)
            if (!mention->is_write && (passes_on || mention->is_address || is_bitwise(statement)))
                mention->symbol->feeds_changed_sum = true;
    }
}

static bool is_any(const Statement *statement __attribute__((unused)))
{
    return true;
}

static bool is_effect(const Statement *statement)
{
    return statement->has_effect;
}

static bool is_added_effect(const Statement *statement)
{
    return statement->has_effect && !statement->twin;
}

static bool is_break(const Statement *statement)
{
    if (!statement->index)
        return false;
    const Statement *before = statement[-1].twin;
    return !statement->twin || !before || statement->twin != before + 1;
}

static size_t *running_count(const Listing *listing, Test *test)
{
    size_t *counts = arena_alloc((listing->statements.count + 1) * sizeof *counts);
    EACH (statement, listing->statements)
        counts[statement->index + 1] = counts[statement->index] + (test(statement) ? 1 : 0);
    return counts;
}

static Window *find_windows(const Listing *old_base, Test *counts)
{
    Window *windows = arena_alloc(old_base->statements.count * sizeof *windows);
    const Statement *limit = NULL;
    EACH (statement, old_base->statements) {
        windows[statement->index].after = limit;
        const Statement *twin = counts(statement) ? statement->twin : NULL;
        if (statement->is_boundary || (twin && (!limit || twin > limit)))
            limit = twin;
    }
    for (size_t i = old_base->statements.count; i--;) {
        const Statement *statement = &old_base->statements.items[i];
        const Statement *twin = counts(statement) ? statement->twin : NULL;
        if (statement->is_boundary || (twin && (!limit || twin < limit)))
            limit = twin;
        windows[i].before = limit;
    }
    return windows;
}

static bool ends_loop(const Statement *boundary)
{
    EACH (mention, boundary->mentions) {
        const Symbol *symbol = mention->symbol;
        if (symbol->kind == SYMBOL_LABEL && !mention->is_write && boundary->opener->mentions.count)
            return boundary->opener->mentions.items[0].symbol == symbol;
    }
    return false;
}

static bool is_in_changed_loop(const Drift *drift, const Statement *statement)
{
    const size_t start = statement->opener->index + 1;
    const size_t end = statement->closer->index + 1;
    return drift->breaks[end] != drift->breaks[start] && ends_loop(statement->closer);
}

static void tally_differences(Drift *drift)
{
    EACH (statement, drift->new_base->statements) {
        const Statement *twin = statement->twin;
        if (!twin || twin->family != statement->family)
            PUSH(&drift->new_families, statement->family);
        if (!twin || twin->outline != statement->outline)
            PUSH(&drift->new_outlines, statement->outline);
        if (!twin || twin->shape != statement->shape)
            PUSH(&drift->new_mnemonics, mnemonic_key(statement));
    }
    EACH (statement, drift->old_base->statements) {
        const bool is_lost = !statement->twin || statement->twin->shape != statement->shape;
        if (is_lost)
            PUSH(&drift->lost_shapes, statement->shape);
        if (is_lost || is_in_changed_loop(drift, statement))
            PUSH(&drift->outdated_shapes, statement->shape);
    }
    tally_sort(&drift->new_families);
    tally_sort(&drift->new_outlines);
    tally_sort(&drift->new_mnemonics);
    tally_sort(&drift->lost_shapes);
    tally_sort(&drift->outdated_shapes);
}

Drift drift_measure(Listing *old_base, const Listing *new_base)
{
    EACH (symbol, old_base->symbols)
        compare_mentions(*symbol);
    find_other_values(old_base);
    find_changed_sums(old_base);
    Drift drift = {.old_base = old_base,
                   .new_base = new_base,
                   .old_effects = running_count(old_base, is_effect),
                   .new_effects = running_count(new_base, is_effect),
                   .added_effects = running_count(new_base, is_added_effect),
                   .breaks = running_count(old_base, is_break),
                   .windows = find_windows(old_base, is_effect),
                   .extents = find_windows(old_base, is_any)};
    tally_differences(&drift);
    return drift;
}
