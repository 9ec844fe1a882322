#include "run/warm/lease.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"

#include <stdlib.h>

#define NONE "-"

typedef enum {
    LINE_FOLDER,
    LINE_KEY,
    LINE_TOKEN,
    LINE_POINT,
    LINE_OFFSET,
    LINE_LAGS,
    LINE_MISSES,
    LINE_HASHES
} LeaseLine;

const char *lease_folder(const Layout *layout)
{
    return layout_in_state(layout, "warm");
}

const char *lease_path(const Layout *layout, const char *output, const char *tool)
{
    return str_format("%s/%s.%s", lease_folder(layout), layout_step_id(layout, output), tool);
}

Lease lease_read(const char *path)
{
    const StrList lines = file_lines(path);
    if (lines.count < LINE_HASHES || *lines.items[LINE_FOLDER] != '/')
        return (Lease){0};
    Lease lease = {.folder = lines.items[LINE_FOLDER],
                   .key = lines.items[LINE_KEY],
                   .point_hash = lines.items[LINE_POINT],
                   .offset = strtoul(lines.items[LINE_OFFSET], NULL, 10),
                   .lags = strtoul(lines.items[LINE_LAGS], NULL, 10),
                   .misses = strtoul(lines.items[LINE_MISSES], NULL, 10),
                   .hashes = list_tail(lines, LINE_HASHES)};
    if (!str_equal(lines.items[LINE_TOKEN], NONE))
        lease.token = lines.items[LINE_TOKEN];
    return lease;
}

bool lease_write(const char *path, const Lease *lease)
{
    StrList lines = LIST(lease->folder, lease->key, str_or(lease->token, NONE),
                         str_or(lease->point_hash, NONE), str_format("%zu", lease->offset),
                         str_format("%zu", lease->lags), str_format("%zu", lease->misses));
    list_extend(&lines, lease->hashes);
    return file_update_lines(path, lines);
}

const char *lease_socket(const Layout *layout, const char *path, const Lease *lease)
{
    return path_join(lease->folder, hash_name(path_join(layout->build, path_name(path))));
}
