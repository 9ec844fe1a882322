#include "formats/system_headers.h"

#include <ctype.h>
#include <string.h>

StrList system_include_folders(void)
{
    return LIST("/usr/local/include", "/usr/include", "/usr/include/x86_64-linux-gnu",
                "/usr/include/aarch64-linux-gnu");
}

bool is_system_header(const char *path)
{
    return *path == '/' && (str_starts(path, "/usr/include/") || str_starts(path, "/usr/local/include/") ||
                            strstr(path, "/lib/gcc/") || strstr(path, "/lib/clang/") ||
                            strstr(path, "/include/c++/") || strstr(path, "/include/cccl/"));
}

const char *next_directive(const char *at, const char *end)
{
    for (at++; (at = memchr(at, '#', (size_t)(end - at))); at++)
        if (at[-1] == '\n')
            return at;
    return end;
}

bool line_is_marker(Bytes line)
{
    return line.size > 2 && line.data[1] == ' ' && isdigit((unsigned char)line.data[2]);
}

LineMarker line_marker_parse(Bytes line)
{
    const char *open = memchr(line.data, '"', line.size);
    if (!open || !line_is_marker(line))
        return (LineMarker){bytes_of(""), false};
    const char *after = (const char *)memrchr(line.data, '"', line.size) + 1;
    const bool is_system = memchr(after, '3', (size_t)(line.data + line.size - after));
    return (LineMarker){{open, (size_t)(after - open)}, is_system};
}
