#include "rules/fresh/audit_cache.h"

#include "base/arena.h"
#include "base/hash.h"

#include <string.h>

// The file is a series of fields. Each is its size, its bytes and a NUL. They are: this mark; the hash of the
// rest; the facts; an empty field; and for each step, the four fields of a CachedStep.
#define MARK "cuninja-audit-1"
#define FIRST_KIND 'a'

typedef uint32_t Number;

static const char *cache_path(const Layout *layout)
{
    return layout_in_state(layout, "steps/audit-cache");
}

static void add_field(Buffer *file, Bytes field)
{
    const Number size = (Number)field.size;
    buffer_add_bytes(file, (const char *)&size, sizeof size);
    buffer_add_bytes(file, field.data, field.size);
    buffer_add_char(file, '\0');
}

// Empty at the end.
static Bytes take_field(Bytes *rest)
{
    Number size = 0;
    if (rest->size <= sizeof size)
        return bytes_of("");
    memcpy(&size, rest->data, sizeof size);
    if (size >= rest->size - sizeof size)
        return bytes_of("");
    const Bytes field = {rest->data + sizeof size, size};
    *rest = (Bytes){field.data + size + 1, rest->size - sizeof size - size - 1};
    return field;
}

static size_t fact_count(const CachedStep *step)
{
    return step->facts.size / sizeof(Number);
}

static Number fact_number(const CachedStep *step, size_t position)
{
    Number number = 0;
    memcpy(&number, step->facts.data + position * sizeof number, sizeof number);
    return number;
}

static bool fact_holds(Disk *disk, const char *text)
{
    const SeenKind kind = (SeenKind)(*text - FIRST_KIND);
    const Bytes value = {text + 1, strcspn(text + 1, " ")};
    return (kind == SEEN_VARIABLE && disk->ignores_variables) ||
           bytes_are(value, disk_value_now(disk->layout, kind, value.data + value.size + 1));
}

AuditCache audit_cache_open(Disk *disk)
{
    AuditCache cache = {disk, .all_facts_hold = true};
    if (!file_system_time(layout_in_state(disk->layout, "steps/clock"), &cache.start))
        cache.start = 0;
    Bytes rest;
    if (!file_read(cache_path(disk->layout), &rest) || !bytes_are(take_field(&rest), MARK))
        return cache;
    const Bytes hash = take_field(&rest);
    if (!bytes_are(hash, hash_bytes(rest)))
        return cache;
    for (Bytes fact = take_field(&rest); fact.size; fact = take_field(&rest)) {
        PUSH(&cache.facts, {fact.data, fact_holds(disk, fact.data)});
        cache.all_facts_hold &= LAST(cache.facts).holds;
    }
    for (Bytes id = take_field(&rest); id.size; id = take_field(&rest)) {
        CachedStep *step = NEW(CachedStep);
        step->id = id.data;
        step->fingerprint = take_field(&rest).data;
        step->signature = take_field(&rest).data;
        step->facts = take_field(&rest);
        map_put(&cache.steps_by_id, step->id, step);
    }
    return cache;
}

bool audit_cache_vouches(AuditCache *cache, CacheKey key)
{
    const CachedStep *step = map_get(&cache->steps_by_id, key.id);
    if (!step || !str_equal(step->fingerprint, key.fingerprint) ||
        !str_equal(step->signature, info_signature(key.record)))
        return false;
    for (size_t i = 0; !cache->all_facts_hold && i < fact_count(step); i++)
        if (!cache->facts.items[fact_number(step, i)].holds)
            return false;
    PUSH(&cache->kept, *step);
    return true;
}

static void index_fact(AuditCache *cache, size_t position)
{
    Number *number = NEW(Number);
    *number = (Number)position;
    map_put(&cache->numbers_by_fact, cache->facts.items[position].text, number);
}

static void add_fact(AuditCache *cache, Seen seen, Buffer *numbers)
{
    Buffer *text = &cache->spelling;
    text->size = 0;
    buffer_add_char(text, (char)(FIRST_KIND + seen.kind));
    buffer_add(text, seen.value);
    buffer_add_char(text, ' ');
    buffer_add(text, seen.name);
    if (!map_get(&cache->numbers_by_fact, text->data)) {
        PUSH(&cache->facts, {str_copy(text->data, text->size), true});
        index_fact(cache, cache->facts.count - 1);
    }
    buffer_add_bytes(numbers, map_get(&cache->numbers_by_fact, text->data), sizeof(Number));
}

// A search ends the same while all that it came across is as it is now. But a second change within one tick
// of the clock would not show, so this fails for what has changed since the audit began.
static bool add_searched(AuditCache *cache, StrList paths, Buffer *numbers)
{
    EACH (path, paths) {
        if (!map_get(&cache->searched, *path)) {
            const FileInfo info = file_info(*path);
            if (info.changed >= cache->start)
                return false;
            map_put(&cache->searched, str_duplicate(*path), info_signature(info));
        }
        add_fact(cache, (Seen){SEEN_INPUT, *path, map_get(&cache->searched, *path)}, numbers);
    }
    return true;
}

void audit_cache_add(AuditCache *cache, CacheKey key, const Record *record)
{
    if (key.record.changed >= cache->start)
        return;
    for (size_t i = cache->numbers_by_fact.count; i < cache->facts.count; i++)
        index_fact(cache, i);
    const Disk *disk = cache->disk;
    Buffer numbers = {0};
    if (!add_searched(cache, record_names(record, SEEN_FOLDER), &numbers) ||
        !add_searched(cache, disk->subfolders, &numbers) || !add_searched(cache, disk->matches, &numbers) ||
        !add_searched(cache, disk->dangling, &numbers))
        return;
    EACH (seen, record->seen)
        if (seen->kind != SEEN_FOLDER && seen->kind != SEEN_PROBE)
            add_fact(cache, *seen, &numbers);
    PUSH(&cache->kept, {key.id, key.fingerprint, info_signature(key.record), buffer_bytes(&numbers)});
    cache->has_news = true;
}

void audit_cache_save(const AuditCache *cache)
{
    if (!cache->has_news)
        return;
    // Facts that no step has any more are left out, so the others get new numbers. These count from 1.
    Number *renumbered = arena_alloc(cache->facts.count * sizeof *renumbered);
    Number count = 0;
    Buffer facts = {0};
    Buffer steps = {0};
    VEC(Number) numbers = {0};
    EACH (step, cache->kept) {
        numbers.count = 0;
        for (size_t i = 0; i < fact_count(step); i++) {
            const Number old = fact_number(step, i);
            if (!renumbered[old]) {
                renumbered[old] = ++count;
                add_field(&facts, bytes_of(cache->facts.items[old].text));
            }
            PUSH(&numbers, renumbered[old] - 1);
        }
        add_field(&steps, bytes_of(step->id));
        add_field(&steps, bytes_of(step->fingerprint));
        add_field(&steps, bytes_of(step->signature));
        add_field(&steps, (Bytes){(const char *)numbers.items, numbers.count * sizeof(Number)});
    }
    add_field(&facts, bytes_of(""));
    buffer_add_bytes(&facts, steps.data, steps.size);
    Buffer file = {0};
    add_field(&file, bytes_of(MARK));
    add_field(&file, bytes_of(hash_bytes(buffer_bytes(&facts))));
    buffer_add_bytes(&file, facts.data, facts.size);
    file_replace(cache_path(cache->disk->layout), buffer_bytes(&file));
}
