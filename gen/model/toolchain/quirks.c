#include "model/toolchain/quirks.h"

#include "base/file.h"
#include "base/path.h"

#include <fnmatch.h>
#include <string.h>

// Patterns as in a shell.
static const char *const place_flags[] = {
    // Debug information. cicc's -generate-line-info is among the first.
    "-g", "-g[!0]*", "--debug*", "--gdwarf*", "--gstabs*", "--gen-debug", "-Wa*,-g*", "-Wa*,--g*",
    // Counters and checks that report where they stand.
    "-coverage*", "--coverage*", "-f*coverage*", "-fprofile*", "-fcs-profile*", "-fauto-prof*",
    "-fbranch-probabilities", "-fsanitize*", "-sanitize*", "--sanitize*", "-fcontracts*",
    // Reports beside the object.
    "-fstack-usage*", "-fcallgraph-info*", "-fdump-*", "-fopt-info*", "-fsave-optimization-record*",
    // Intermediate code, which keeps places for later messages: the host's, and then cicc's.
    "-flto*", "-lto", "-olto", "--emit-optix-ir",
    // clang names a lambda or an unnamed type after its place. This tells cudafe++ and cicc that it is the
    // host's.
    "--clang",
    // These can hide any of the above.
    "@*", "-specs*", "--specs*", "-fplugin*"};

bool flags_record_places(StrList argv)
{
    if (argv.count && strstr(path_name(argv.items[0]), "clang"))
        return true;
    EACH (argument, argv)
        for (size_t i = 0; i < COUNT(place_flags); i++)
            if (fnmatch(place_flags[i], *argument, 0) == 0)
                return true;
    return false;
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
    static const char directive[] = "\n\t.file\t";
    StrList paths = {0};
    for (const char *at = strstr(ptx, directive); at; at = strstr(at + 1, directive)) {
        const char *quote = strchr(at, '"');
        if (!quote)
            break;
        const char *path = str_copy(quote + 1, strcspn(quote + 1, "\""));
        if (file_exists(path))
            ADD(&paths, path_real(path));
    }
    return paths;
}
