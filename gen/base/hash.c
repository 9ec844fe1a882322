#include "base/hash.h"

#include "base/arena.h"
#include "base/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

// gen spells several hashes for each edge, and printf would take a fifth of its time.
static const char *hexadecimal(const unsigned char *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    char *text = arena_alloc(2 * size + 1);
    for (size_t i = 0; i < size; i++) {
        text[2 * i] = digits[bytes[i] / 16];
        text[2 * i + 1] = digits[bytes[i] % 16];
    }
    return text;
}

static const char *spelled(XXH128_hash_t value)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, value);
    return hexadecimal(hash.digest, sizeof hash.digest);
}

const char *hash_bytes(Bytes bytes)
{
    return spelled(XXH3_128bits(bytes.data, bytes.size));
}

const char *hash_list(StrList list)
{
    size_t size = 0;
    EACH (item, list)
        size += strlen(*item) + 1;
    char *joined = arena_alloc(size);
    char *end = joined;
    EACH (item, list)
        end = stpcpy(end, *item) + 1;
    return hash_bytes((Bytes){joined, size});
}

const char *hash_name(const char *text)
{
    XXH64_canonical_t hash;
    XXH64_canonicalFromHash(&hash, XXH3_64bits(text, strlen(text)));
    return hexadecimal(hash.digest, sizeof hash.digest);
}

const char *hash_file(const char *path)
{
    // In pieces, since fresh memory for a large file costs more than hashing it.
    char piece[8 * BUFSIZ];
    FILE *file = fopen(path, "re");
    if (!file)
        return "missing";
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        arena_out_of_memory();
    XXH3_128bits_reset(state);
    for (size_t size = 0; (size = fread(piece, 1, sizeof piece, file));)
        XXH3_128bits_update(state, piece, size);
    const char *hash = ferror(file) ? "missing" : spelled(XXH3_128bits_digest(state));
    XXH3_freeState(state);
    fclose(file);
    return hash;
}

// No change time or inode: those move when conda links a file into another environment.
const char *files_fingerprint(StrList paths)
{
    StrList parts = {0};
    EACH (path, paths) {
        const FileInfo info = file_info(*path);
        ADD(&parts, str_format("%s %" PRIu64 " %" PRId64, *path, info.size, info.modified));
    }
    return hash_name(hash_list(parts));
}
