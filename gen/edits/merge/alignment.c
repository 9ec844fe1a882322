#include "edits/merge/alignment.h"

#include <stdlib.h>

// Each round splits the gaps that the last one left. Real code needs two or three.
enum { MOST_ROUNDS = 12 };

typedef struct {
    Statement *start, *end;
} StatementRange;

void make_twins(Statement *first, Statement *second)
{
    first->twin = second;
    second->twin = first;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_candidates(const void *left, const void *right)
{
    const KeyedStatement *a = left;
    const KeyedStatement *b = right;
    if (a->key != b->key)
        return compare_numbers(a->key, b->key);
    if (a->is_second != b->is_second)
        return compare_numbers(a->is_second, b->is_second);
    return compare_numbers(a->statement->index, b->statement->index);
}

static int compare_pairs(const void *left, const void *right)
{
    return compare_numbers(((const Pair *)left)->first->index, ((const Pair *)right)->first->index);
}

static bool rule_allows(KeyRule rule, size_t firsts, size_t seconds)
{
    if (rule == KEYS_UNIQUE)
        return firsts == 1 && seconds == 1;
    return rule == KEYS_ALL || firsts == seconds;
}

void pair_candidates(Aligner *aligner, KeyRule rule)
{
    KeyedStatement *items = aligner->candidates.items;
    const size_t count = aligner->candidates.count;
    aligner->candidates.count = 0;
    aligner->pairs.count = 0;
    if (count)
        qsort(items, count, sizeof *items, compare_candidates);
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t middle = start;
        for (; end < count && items[end].key == items[start].key; end++)
            if (!items[end].is_second)
                middle++;
        if (!items[start].key || !rule_allows(rule, middle - start, end - middle))
            continue;
        for (size_t i = start, j = middle; i < middle && j < end; i++, j++)
            PUSH(&aligner->pairs, {items[i].statement, items[j].statement});
    }
}

void pair_all(Aligner *aligner, KeyOf *key, KeyRule rule)
{
    EACH (statement, aligner->first->statements)
        PUSH(&aligner->candidates, {key(statement), statement, false});
    EACH (statement, aligner->second->statements)
        PUSH(&aligner->candidates, {key(statement), statement, true});
    pair_candidates(aligner, rule);
}

static void pair_single_ones(Aligner *aligner, StatementRange first, StatementRange second, KeyOf *key,
                             KeyRule rule)
{
    for (Statement *statement = first.start; statement < first.end; statement++)
        if (!statement->twin)
            PUSH(&aligner->candidates, {key(statement), statement, false});
    for (Statement *statement = second.start; statement < second.end; statement++)
        if (!statement->twin)
            PUSH(&aligner->candidates, {key(statement), statement, true});
    pair_candidates(aligner, rule);
}

static StatementRange whole(const Listing *listing)
{
    return (StatementRange){listing->statements.items, listing->statements.items + listing->statements.count};
}

void align_anywhere(Aligner *aligner, KeyOf *key, KeyRule rule)
{
    pair_single_ones(aligner, whole(aligner->first), whole(aligner->second), key, rule);
    EACH (pair, aligner->pairs)
        make_twins(pair->first, pair->second);
}

// `pairs` is in the first listing's order. Keeps the longest run of them that is in the second's order too.
static void keep_longest_run(Aligner *aligner, Pairs *pairs)
{
    aligner->tails.count = 0;
    aligner->previous.count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        size_t low = 0;
        for (size_t high = aligner->tails.count; low < high;) {
            const size_t middle = (low + high) / 2;
            if (pairs->items[aligner->tails.items[middle]].second < pairs->items[i].second)
                low = middle + 1;
            else
                high = middle;
        }
        PUSH(&aligner->previous, low ? aligner->tails.items[low - 1] : 0);
        if (low == aligner->tails.count)
            PUSH(&aligner->tails, i);
        aligner->tails.items[low] = i;
    }
    pairs->count = aligner->tails.count;
    for (size_t i = pairs->count; i > 1; i--)
        aligner->tails.items[i - 2] = aligner->previous.items[aligner->tails.items[i - 1]];
    for (size_t i = 0; i < pairs->count; i++)
        pairs->items[i] = pairs->items[aligner->tails.items[i]];
}

static bool join_if_equal(Statement *first, Statement *second, KeyOf *key)
{
    if (first->twin || second->twin || !key(first) || key(first) != key(second))
        return false;
    make_twins(first, second);
    return true;
}

// Returns whether another round may find more.
static bool align_gap(Aligner *aligner, StatementRange first, StatementRange second, KeyOf *key)
{
    static const KeyRule rules[] = {KEYS_UNIQUE, KEYS_BALANCED, KEYS_ALL};
    for (size_t i = 0; i < COUNT(rules) && first.start < first.end && second.start < second.end; i++) {
        pair_single_ones(aligner, first, second, key, rules[i]);
        if (aligner->pairs.count) {
            qsort(aligner->pairs.items, aligner->pairs.count, sizeof(Pair), compare_pairs);
            keep_longest_run(aligner, &aligner->pairs);
            EACH (pair, aligner->pairs)
                make_twins(pair->first, pair->second);
            return true;
        }
        // With nothing unique to go by, the ends of the gap are the best guide.
        while (first.start < first.end && second.start < second.end &&
               join_if_equal(first.start, second.start, key)) {
            first.start++;
            second.start++;
        }
        while (first.start < first.end && second.start < second.end &&
               join_if_equal(first.end - 1, second.end - 1, key)) {
            first.end--;
            second.end--;
        }
    }
    return false;
}

void align_in_order(Aligner *aligner, KeyOf *key)
{
    bool has_more = true;
    for (size_t round = 0; has_more && round < MOST_ROUNDS; round++) {
        aligner->anchors.count = 0;
        EACH (statement, aligner->first->statements)
            if (statement->twin)
                PUSH(&aligner->anchors, {statement, statement->twin});
        keep_longest_run(aligner, &aligner->anchors);
        has_more = false;
        Pair start = {aligner->first->statements.items, aligner->second->statements.items};
        EACH (anchor, aligner->anchors) {
            if (align_gap(aligner, (StatementRange){start.first, anchor->first},
                          (StatementRange){start.second, anchor->second}, key))
                has_more = true;
            start = (Pair){anchor->first + 1, anchor->second + 1};
        }
    }
}
