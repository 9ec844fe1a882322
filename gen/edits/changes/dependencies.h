// What an edit rests on besides the item itself: the data and the functions that it reaches, and which lambda
// it is. Pins of format 2 hold these digests, so a change in how they are made is a new format.
#pragma once

#include "formats/ptx/canonical.h"

typedef struct {
    const char *key, *digest;
} ItemDependency;

typedef VEC(ItemDependency) ItemDependencies;

// The same for the same code, in any checkout and any build. `item` may be NULL.
const char *item_digest(const PtxModule *module, const PtxItem *item);
// The same, whatever the function is called.
const char *nameless_digest(const PtxModule *module, const PtxItem *item);
// The other items that `item` names.
PtxItems items_named_by(const PtxModule *module, const PtxItem *item);
// Adds `item` and all that it reaches to `reached`, unless its key is in `seen`.
void items_reach(const PtxModule *module, const PtxItem *item, Map *seen, PtxItems *reached);
// Whether the name holds a lambda's serial number, which passes to another when the source changes.
bool names_lambda(const char *symbol);
// The names of the lambdas that have the same code as another of the same function.
StrList lambdas_with_twins(const PtxModule *module);

// For the item `key` of `base`, which `edited` replaces. Either item may be missing.
ItemDependencies item_dependencies(const PtxModule *base, const char *key, const PtxModule *module,
                                   const PtxItem *edited);
bool dependency_holds(const ItemDependency *dependency, const PtxModule *module);
// Whether it stands for the lambdas that have the same code, or for their source, and not for an item.
bool dependency_is_twins(const ItemDependency *dependency);
