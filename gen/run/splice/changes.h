// Which functions differ between two versions of a PTX file.
#pragma once

#include "formats/ptx/module.h"

typedef VEC(const PtxItem *) Items;

// Items are known by their keys. Those of `changed` are in `reached`, and those are in `kept`.
typedef struct {
    const PtxModule *before, *after;
    Items changed, reached, kept;
    Map is_changed, is_kept;
    bool has_stubs, keeps_lines;
} Cut;

// A function's name leads to its body, wherever it is declared.
const PtxItem *item_named(const PtxModule *module, Bytes name);
// With repeats.
Items items_named(const PtxModule *module, const PtxItem *item);
void add_item(Items *items, Map *seen, const PtxItem *item);

// Both add to `changed`, and return why there can be no splice, or NULL.
const char *find_changes(Cut *cut);
const char *add_callers(Cut *cut);
