#include "base/hash.h"

#include "base/file.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

const char *hash_bytes(Bytes bytes)
{
    const XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    return str_format("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

const char *hash_list(StrList list)
{
    Buffer joined = {0};
    EACH (item, list)
        buffer_add_bytes(&joined, *item, strlen(*item) + 1);
    return hash_bytes(buffer_bytes(&joined));
}

const char *hash_name(const char *text)
{
    return str_format("%016" PRIx64, XXH3_64bits(text, strlen(text)));
}

const char *hash_file(const char *path)
{
    Bytes content;
    return file_read(path, &content) ? hash_bytes(content) : "missing";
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
