#include "base/path.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *normalize(const char *path)
{
    char *out = arena_alloc(strlen(path) + 2);
    const bool absolute = *path == '/';
    size_t size = 0;
    size_t fixed = 0; // the part that ".." cannot take back
    while (*path) {
        const Bytes part = {path, strcspn(path, "/")};
        path += part.size + (path[part.size] == '/');
        const bool up = bytes_are(part, "..");
        const bool stays = part.size == 0 || bytes_are(part, ".") || (up && absolute);
        if (up && size > fixed) {
            while (size > fixed && out[--size] != '/')
                continue;
        } else if (!stays) {
            if (size || absolute)
                out[size++] = '/';
            memcpy(out + size, part.data, part.size);
            size += part.size;
            if (up)
                fixed = size;
        }
    }
    if (size == 0)
        out[size++] = absolute ? '/' : '.';
    out[size] = '\0';
    return out;
}

const char *path_join(const char *folder, const char *path)
{
    if (*path == '/')
        return normalize(path);
    char *joined = arena_alloc(strlen(folder) + strlen(path) + sizeof "/");
    stpcpy(stpcpy(stpcpy(joined, folder), "/"), path);
    return normalize(joined);
}

const char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    if (slash == path)
        return "/";
    return str_copy(path, (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash)
        return slash + 1;
    return path;
}

const char *path_extension(const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    if (dot && dot != name)
        return dot;
    return name + strlen(name);
}

const char *path_stem(const char *path)
{
    const char *name = path_name(path);
    return str_copy(name, (size_t)(path_extension(name) - name));
}

const char *path_with_extension(const char *path, const char *extension)
{
    return str_concat(str_copy(path, (size_t)(path_extension(path) - path)), extension);
}

const char *path_below(const char *path, const char *folder)
{
    const char *rest = str_after(path, folder);
    if (!rest)
        return NULL;
    if (!*rest)
        return ".";
    if (str_equal(folder, "/"))
        return rest;
    if (*rest == '/')
        return rest + 1;
    return NULL;
}

// path_folder in place, so that a walk up a long path takes no more memory than the path.
static void cut_last_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        slash[slash == path] = '\0';
    else
        *path = '\0';
}

const char *path_relative(const char *path, const char *folder)
{
    Buffer way = {0};
    char *common = str_duplicate(folder);
    for (; *common && !path_below(path, common); cut_last_name(common))
        buffer_add(&way, "../");
    buffer_add(&way, str_or(path_below(path, common), path));
    return normalize(buffer_text(&way));
}

const char *path_local(const char *folder, const char *path)
{
    const char *absolute = path_join(folder, path);
    const char *below = path_below(absolute, folder);
    if (below)
        return below;
    if (*path == '/')
        return absolute;
    return path_relative(absolute, folder);
}

const char *path_argument(const char *path)
{
    if (*path == '-' || *path == '@')
        return str_concat("./", path);
    return path;
}

static const char *into_arena(char *allocated)
{
    if (!allocated)
        return NULL;
    const char *copy = str_duplicate(allocated);
    free(allocated);
    return copy;
}

const char *path_cwd(void)
{
    return str_or(into_arena(getcwd(NULL, 0)), "/");
}

const char *path_real(const char *path)
{
    for (char *start = str_duplicate(path); *start; cut_last_name(start)) {
        const char *real = into_arena(realpath(start, NULL));
        if (real && str_equal(start, path))
            return real;
        if (real)
            return normalize(str_format("%s/%s", real, path + strlen(start)));
        if (str_equal(start, "/"))
            break;
    }
    return path_join(path_cwd(), path);
}
