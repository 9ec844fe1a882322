// Sources that are written for another operating system, or another maker's GPUs.
#include "adopt/import/source_scan.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"

#include <string.h>

static const struct {
    const char *name, *headers, *paths;
} platforms[] = {
    {"Windows",
     "^([Ww]indows|[Ww]in[Ss]ock2?|ws2tcpip|windef|winbase|tchar|conio|direct|shlobj|psapi|d3d[0-9a-z_]*|"
     "dxgi[0-9_]*)\\.h$",
     "(^|/)win(32|64)/|(^|[/_-])win(32|64)\\.[a-z+]+$"},
    {"macOS",
     "^(mach|mach-o|libkern|CoreFoundation|Foundation|IOKit|Metal|Accelerate)/|^TargetConditionals\\.h$",
     "(^|/)(darwin|macosx?|osx)/|(^|[/_-])(darwin|macosx?|osx)\\.[a-z+]+$"},
    {"Android", "^android/", "(^|/)android/"},
    {"HIP", "^(hip|hipblas|rocblas|rocprim)/", "(^|/)(hip|rocm)/"},
    {"SYCL", "^(sycl/|CL/sycl)", "(^|/)sycl/"},
};

// The names that `text` includes whatever is defined. An include guard is no condition.
static StrList unconditional_includes(const char *text)
{
    StrList names = {0};
    size_t depth = 0;
    size_t directives = 0;
    size_t guards = 0;
    for (Bytes rest = bytes_of(text); rest.size;) {
        const Bytes line = line_trim(line_next(&rest));
        if (!bytes_start(line, "#"))
            continue;
        const char *directive = str_trim(str_copy(line.data + 1, line.size - 1));
        const char *name = str_trim(str_or(str_after(directive, "include"), ""));
        if (str_starts(directive, "if"))
            depth++;
        else if (str_starts(directive, "endif") && depth)
            depth--;
        else if (depth <= guards && (*name == '"' || *name == '<'))
            ADD(&names, str_copy(name + 1, strcspn(name + 1, "\">")));
        if (!directives++ && str_matches(directive, "^ifndef[ \t]+[A-Za-z0-9_]*_(H|HPP|CUH)_*$"))
            guards = 1;
    }
    return names;
}

static const char *platform_by_headers(const char *path, Map *seen)
{
    if (!map_add(seen, path))
        return NULL;
    const StrList names = unconditional_includes(str_or(file_text(path), ""));
    EACH (name, names) {
        const char *beside = path_join(path_folder(path), *name);
        const char *found = file_info(beside).is_regular ? platform_by_headers(beside, seen) : NULL;
        for (size_t i = 0; i < COUNT(platforms) && !file_exists(beside); i++)
            if (str_matches(*name, platforms[i].headers))
                found = platforms[i].name;
        if (found)
            return found;
    }
    return NULL;
}

const char *source_other_platform(const char *path)
{
    for (size_t i = 0; i < COUNT(platforms); i++)
        if (str_matches(path, platforms[i].paths))
            return platforms[i].name;
    return platform_by_headers(path, &(Map){0});
}
