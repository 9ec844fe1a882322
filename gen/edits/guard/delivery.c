#include "edits/guard/delivery.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "formats/binary/elf.h"
#include "rules/fresh/evicted.h"

#include <string.h>

#define NOTE "delivered"

static const char *result_of(const Unit *unit)
{
    return str_or(unit->object, unit->output);
}

const char *delivery_file(const Unit *unit, const char *name)
{
    return str_format("%s/%s", path_folder(result_of(unit)), name);
}

const char *unit_fatbin_hash(const Unit *unit)
{
    EACH (path, unit->call.made)
        if (str_ends(*path, ".fatbin"))
            return standing_hash(*path);
    return NULL;
}

StrList fatbin_hashes(Bytes content)
{
    enum { HEADER_SIZE = 16, SIZE_FIELD = 8 };
    // The magic number, the version and the header's size.
    static const char start[] = {'\x50', '\xed', '\x55', '\xba', 1, 0, HEADER_SIZE, 0};
    StrList hashes = {0};
    for (size_t at = 0; at < content.size; at += sizeof start) {
        const char *found = memmem(content.data + at, content.size - at, start, sizeof start);
        if (!found)
            break;
        at = (size_t)(found - content.data);
        const uint64_t size = binary_number(content, at + SIZE_FIELD, sizeof size);
        ADD(&hashes, hash_bytes(binary_slice(content, at, HEADER_SIZE + size)));
    }
    return hashes;
}

static const char *note_text(const Unit *unit, const char *output_hash)
{
    return str_format("%s %s\n", standing_hash(result_of(unit)), output_hash);
}

bool delivery_note(const Unit *unit)
{
    return file_update(delivery_file(unit, NOTE), bytes_of(note_text(unit, hash_file(unit->call.output))));
}

bool delivery_is_intact(const Unit *unit)
{
    const char *hash = hash_file(unit->call.output);
    if (str_equal(hash, standing_hash(result_of(unit))) ||
        file_holds(delivery_file(unit, NOTE), bytes_of(note_text(unit, hash))))
        return true;
    const char *fatbin = unit_fatbin_hash(unit);
    Bytes content = {0};
    ArenaMark *mark = arena_mark();
    const bool holds_fatbin =
        file_read(unit->call.output, &content) && list_has(fatbin_hashes(content), fatbin);
    arena_release(mark);
    return holds_fatbin;
}
