// Edits, item by item. Each remembers what it was made against, so that it is known when it has gone stale.
#pragma once

#include "edits/changes/dependencies.h"

typedef struct Pin Pin;

typedef struct {
    const char *key;
    const char *title;
    const PtxModule *module; // holds `item` and the generated data that it names
    const PtxItem *item;     // NULL if it was removed
    const char *comment;     // the user's own lines above it, and marks
    const PtxModule *old;    // holds what was edited; NULL if that is not known
    const Pin *pin;          // NULL for a hand edit
    const char *fingerprint; // in a pin of format 1, all that is known of what was edited
} Change;

// Add with changes_add only.
typedef struct {
    Change *items;
    size_t count, capacity;
    Map positions;
} Changes;

void changes_add(Changes *changes, const Change *change);
void changes_extend(Changes *changes, Changes more);
Changes changes_joined(Changes first, Changes second);
// The first with this key, or NULL.
const Change *changes_find(Changes changes, const char *key);
StrList changes_titles(Changes changes);

// An edit of generated data counts as an edit of each item that names it.
Changes changes_between(const PtxModule *base, const PtxModule *edited);
// What was edited, or NULL.
const PtxItem *change_old_item(const Change *change);
bool change_is_kernel(const Change *change);
// The item with the generated data that it names, and without line information.
const char *item_for_reading(const PtxModule *module, const PtxItem *item, const char *comment);

// affected.c. Adds the names of the functions of `module` that are among `changes`, or use what is, however
// indirectly.
void functions_affected(const PtxModule *module, Changes changes, Map *names);

// carry.c. The text of `base`, byte for byte but for the changed items.
const char *changes_apply(const PtxModule *base, Changes changes);
