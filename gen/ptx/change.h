// Edits, item by item. Each remembers what it was made against, so that it is known when it has gone stale.
#pragma once

#include "ptx/canonical.h"

typedef struct {
    const char *key;
    const char *title;
    const char *base;        // the fingerprint of what was edited
    const PtxModule *module; // holds `item` and the generated data that it names
    const PtxItem *item;     // NULL if it was removed
    const char *comment;     // the user's own lines above it
} Change;

typedef VEC(Change) Changes;

// An edit of generated data counts as an edit of each item that names it.
Changes changes_between(const PtxModule *base, const PtxModule *edited, const char *module_id);
// Whether `base` is still what was edited, or has itself become what the edit made of it.
bool change_fits(const Change *change, const PtxModule *base, const char *module_id);
const Change *changes_find(Changes changes, const char *key);
StrList changes_titles(Changes changes);
// The item with the generated data that it names, and without line information.
const char *item_for_reading(const PtxModule *module, const PtxItem *item, const char *comment);
// The same with all the data that it names: all that an edit of it rests on.
const char *item_with_data(const PtxModule *module, const char *key);
