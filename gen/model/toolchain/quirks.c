#include "model/toolchain/quirks.h"

#include "base/file.h"
#include "base/path.h"
#include "formats/host_flags.h"
#include "formats/ptx/scan.h"

#include <string.h>

bool flags_record_places(StrList argv)
{
    return (argv.count && strstr(path_name(argv.items[0]), "clang")) || host_flags_have(argv, HOST_PLACES);
}

bool marker_shows_recorded_places(Bytes marker)
{
    // gcc names the working folder only under -g. Every CUDA source includes <stddef.h>, and clang's has this
    // part.
    return bytes_contain(marker, "//\"") || bytes_contain(marker, "/__stddef_max_align_t.h\"");
}

bool flags_copy_source(StrList argv)
{
    return list_has(argv, "-show-src");
}

Bytes stub_mended(Bytes stub)
{
    Buffer mended = {0};
    while (stub.size) {
        const Bytes line = line_next(&stub);
        const char *open = memchr(line.data, '"', line.size);
        const char *close = memrchr(line.data, '"', line.size);
        if (!bytes_start(line, "# ") || open == close) {
            buffer_add_bytes(&mended, line.data, line.size);
            continue;
        }
        buffer_add_bytes(&mended, line.data, (size_t)(open + 1 - line.data));
        buffer_add_escaped(&mended, str_copy(open + 1, (size_t)(close - open - 1)), "\"\\", '\\');
        buffer_add_bytes(&mended, close, (size_t)(stub.data - close));
    }
    return buffer_bytes(&mended);
}

StrList ptx_dated_sources(const char *ptx)
{
    StrList paths = {0};
    const StrList named = ptx_source_files(ptx);
    EACH (path, named)
        if (file_exists(*path))
            ADD(&paths, path_real(*path));
    return paths;
}
