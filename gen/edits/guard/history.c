#include "edits/guard/history.h"

#include "base/arena.h"
#include "base/deflate.h"
#include "base/file.h"
#include "base/hash.h"
#include "edits/changes/lineage.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"

#include <stdlib.h>

// Entries follow, each a line "SUBJECT ID SIZE PACKED-SIZE" and its text in zlib's format. The subject is the
// hash of an item's key, or one of the words below.
#define FORMAT_LINE "cuninja-edit-history 1\n"
#define VERSION "version"       // its text is the ids of its items
#define REPLACED "replaced"     // it has no text
#define PIN_CHANGE "pin-change" // nor has this

static void index_entry(PtxHistory *history, const char *subject, HistoryEntry read)
{
    HistoryEntry *entry = NEW(HistoryEntry);
    *entry = read;
    map_put(&history->by_id, entry->id, entry);
    if (!map_get(&history->by_subject, subject))
        map_put(&history->by_subject, subject, NEW(HistoryEntries));
    HistoryEntries *entries = map_get(&history->by_subject, subject);
    PUSH(entries, entry);
}

static bool read_entry(PtxHistory *history, Bytes *rest)
{
    enum { FIELDS = 4, DECIMAL = 10 };
    Bytes after = *rest;
    const Bytes line = line_next(&after);
    const StrList fields = list_split(str_copy(line.data, line.size), " \n");
    if (fields.count != FIELDS)
        return false;
    const Bytes packed = {after.data, strtoul(fields.items[3], NULL, DECIMAL)};
    if (!packed.size || packed.size > after.size)
        return false;
    index_entry(history, fields.items[0],
                (HistoryEntry){fields.items[1], packed, strtoul(fields.items[2], NULL, DECIMAL)});
    *rest = (Bytes){after.data + packed.size, after.size - packed.size};
    return true;
}

PtxHistory history_read(const char *path)
{
    PtxHistory history = {.path = path};
    Bytes file;
    if (!file_read(path, &file) || !bytes_start(file, FORMAT_LINE))
        file = bytes_of(FORMAT_LINE);
    Bytes rest = file;
    line_next(&rest);
    while (read_entry(&history, &rest)) {
    }
    buffer_add_bytes(&history.file, file.data, file.size - rest.size);
    return history;
}

bool history_write(const PtxHistory *history)
{
    return file_update(history->path, buffer_bytes(&history->file));
}

static void add_entry(PtxHistory *history, const char *subject, const char *id, Bytes text)
{
    if (map_get(&history->by_id, id))
        return;
    const HistoryEntry entry = {id, text_deflate(text), text.size};
    buffer_format(&history->file, "%s %s %zu %zu\n", subject, id, entry.size, entry.packed.size);
    buffer_add_bytes(&history->file, entry.packed.data, entry.packed.size);
    index_entry(history, subject, entry);
}

static const char *subject_of(const char *key)
{
    return hash_name(with_module_id(key, NEUTRAL_MODULE_ID));
}

static const char *item_id(const PtxItem *item)
{
    const Bytes text = item_with_lead(item);
    return hash_name(str_concat(item->key, hash_bytes(text)));
}

void history_add_version(PtxHistory *history, const PtxModule *base)
{
    StrList ids = {0};
    EACH (item, base->items) {
        ADD(&ids, item_id(item));
        add_entry(history, subject_of(item->key), LAST(ids), item_with_lead(item));
    }
    const char *text = list_join(ids, " ");
    add_entry(history, VERSION, hash_name(text), bytes_of(text));
}

static const char *replaced_id(Bytes text)
{
    return hash_name(with_module_id(comment_words(text), NEUTRAL_MODULE_ID));
}

void history_add_replaced(PtxHistory *history, const PtxItem *item)
{
    add_entry(history, REPLACED, replaced_id(item->text), bytes_of(""));
    add_entry(history, REPLACED, replaced_id(item_with_lead(item)), bytes_of(""));
}

bool history_has_replaced(const PtxHistory *history, const PtxItem *item, bool has_comment)
{
    return map_get(&history->by_id, replaced_id(has_comment ? item_with_lead(item) : item->text));
}

static const char *pin_change_id(const char *base)
{
    return hash_name(str_concat(PIN_CHANGE, hash_name(base)));
}

void history_add_pin_change(PtxHistory *history, const char *base)
{
    add_entry(history, PIN_CHANGE, pin_change_id(base), bytes_of(""));
}

bool history_has_pin_change(const PtxHistory *history, const char *base)
{
    return map_get(&history->by_id, pin_change_id(base));
}

static HistoryEntries entries_of(const PtxHistory *history, const char *subject)
{
    const HistoryEntries *entries = map_get(&history->by_subject, subject);
    return entries ? *entries : (HistoryEntries){0};
}

HistoryEntries history_of_item(const PtxHistory *history, const char *key)
{
    return entries_of(history, subject_of(key));
}

const char *history_text(const HistoryEntry *entry)
{
    return str_or(entry ? text_inflate(entry->packed, entry->size) : NULL, "");
}

static size_t count_among(StrList ids, const Map *set)
{
    size_t count = 0;
    EACH (id, ids)
        if (map_get(set, *id))
            count++;
    return count;
}

const char *history_version(const PtxHistory *history, const char *key, const HistoryEntry *item,
                            const PtxModule *like)
{
    Map liked = {0};
    EACH (each, like->items)
        map_add(&liked, item_id(each));
    Map of_key = {0};
    const HistoryEntries forms = history_of_item(history, key);
    EACH (form, forms)
        map_add(&of_key, (*form)->id);
    StrList best = {0};
    const HistoryEntries versions = entries_of(history, VERSION);
    EACH (version, versions) {
        const StrList ids = list_split(history_text(*version), " ");
        const bool fits = item ? list_has(ids, item->id) : ids.count && !count_among(ids, &of_key);
        if (fits && count_among(ids, &liked) >= count_among(best, &liked))
            best = ids;
    }
    Buffer text = {0};
    EACH (id, best)
        buffer_add(&text, history_text(map_get(&history->by_id, *id)));
    return best.count ? buffer_text(&text) : NULL;
}
