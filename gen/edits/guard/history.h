// Every earlier version of the compiler's PTX that an editable file has held, and so an editor may still
// hold. Versions share the items that they have in common, so each costs about what has changed in it.
#pragma once

#include "formats/ptx/module.h"

typedef struct {
    const char *id;
    Bytes packed;
    size_t size;
} HistoryEntry;

typedef VEC(const HistoryEntry *) HistoryEntries;

typedef struct {
    const char *path;
    Buffer file; // as far as it is sound
    Map by_id;
    Map by_subject; // HistoryEntries, oldest first
} PtxHistory;

// A missing or damaged file gives what can be read of it.
PtxHistory history_read(const char *path);
bool history_write(const PtxHistory *history);

void history_add_version(PtxHistory *history, const PtxModule *base);
// Notes that cuninja has taken this item out of the file, as a pin came, changed or went.
void history_add_replaced(PtxHistory *history, const PtxItem *item);
// With `has_comment`, the comments above the item must be the same too.
bool history_has_replaced(const PtxHistory *history, const PtxItem *item, bool has_comment);
// Notes that the pins have changed while the compiler's PTX was `base`.
void history_add_pin_change(PtxHistory *history, const char *base);
bool history_has_pin_change(const PtxHistory *history, const char *base);

// The versions of one item, oldest first.
HistoryEntries history_of_item(const PtxHistory *history, const char *key);
// With the comments above it. Empty if it is damaged.
const char *history_text(const HistoryEntry *entry);
// The version of the whole file that has most items in common with `like`, among those that hold `item`; or,
// with `item` NULL, among those that lack the item `key`. NULL if there is none.
const char *history_version(const PtxHistory *history, const char *key, const HistoryEntry *item,
                            const PtxModule *like);
