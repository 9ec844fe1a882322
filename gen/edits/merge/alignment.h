// Making twins of the statements of two listings that have equal keys. No step takes more than n log n.
#pragma once

#include "formats/ptx/listing.h"

// 0 for a statement that takes no part.
typedef uint64_t KeyOf(const Statement *statement);

typedef struct {
    Statement *first, *second;
} Pair;

typedef struct {
    uint64_t key;
    Statement *statement;
    bool is_second;
} KeyedStatement;

// Which keys give pairs. The statements of one key pair up in their order.
typedef enum { KEYS_UNIQUE, KEYS_BALANCED, KEYS_ALL } KeyRule;

typedef VEC(Pair) Pairs;

// Set `first` and `second`. The rest is room to work in, which is used again and again.
typedef struct {
    Listing *first, *second;
    VEC(KeyedStatement) candidates;
    Pairs pairs, anchors;
    VEC(size_t) tails, previous;
} Aligner;

void make_twins(Statement *first, Statement *second);
// Turns the candidates into `pairs`, and empties them.
void pair_candidates(Aligner *aligner, KeyRule rule);
// Fills `pairs` from all statements, with a twin or without.
void pair_all(Aligner *aligner, KeyOf *key, KeyRule rule);
// These two look only at statements without a twin.
void align_anywhere(Aligner *aligner, KeyOf *key, KeyRule rule);
// As a diff does, in the gaps between twins.
void align_in_order(Aligner *aligner, KeyOf *key);
