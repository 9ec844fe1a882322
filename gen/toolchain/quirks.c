#include "toolchain/quirks.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>

bool flags_record_places(StrList argv)
{
    static const char *const prefixes[] = {
        "-g",          "--debug",    "--coverage", "-coverage",  "-fprofile", "-ftest-coverage",
        "-fauto-prof", "-fsanitize", "-sanitize",  "--sanitize", "-Wa,-g",    "-fstack-usage",
        "-fcoverage",  "@"};
    EACH (argument, argv)
        for (size_t i = 0; i < COUNT(prefixes); i++)
            if (str_starts(*argument, prefixes[i]) && !str_equal(*argument, "-g0"))
                return true;
    return false;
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
        const char *open = bytes_start(line, "# ") ? memchr(line.data, '"', line.size) : NULL;
        const char *close = memrchr(line.data, '"', line.size);
        if (!open || open == close) {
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
        const char *path = quote ? str_copy(quote + 1, strcspn(quote + 1, "\"")) : "";
        ADD(&paths, file_exists(path) ? path_real(path) : NULL);
    }
    return paths;
}
