#include "base/cgroup.h"

#include "base/file.h"
#include "base/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct {
    const char *file_system;
    const char *controller;  // "" in version 2, which has one tree for all
    const char *limit_files; // with spaces between
    const char *usage_file;
    const char *cache_figures; // in memory.stat: what the kernel takes back before it kills
} Version;

// Above memory.high a group is not killed, but slowed to a crawl.
static const Version versions[] = {
    {"cgroup2", "", "memory.max memory.high", "memory.current", "active_file inactive_file"},
    {"cgroup", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_active_file total_inactive_file"}};

// Positions in a line of mountinfo, and from its "-" on.
enum { MOUNT_ROOT = 3, MOUNT_POINT = 4 };
enum { MOUNT_TYPE = 1, MOUNT_OPTIONS = 3 };

// The lines are as "4:cpu,memory:/slurm/job_7".
static const char *own_group(const char *process, const Version *version)
{
    const StrList lines = file_lines(path_join(process, "cgroup"));
    EACH (line, lines) {
        const char *start = strchr(*line, ':');
        const char *end = start ? strchr(start + 1, ':') : NULL;
        if (!end)
            continue;
        const char *controllers = str_copy(start + 1, (size_t)(end - start - 1));
        if (str_equal(controllers, version->controller) ||
            list_has(list_split(controllers, ","), version->controller))
            return end + 1;
    }
    return NULL;
}

static bool mounts_version(StrList fields, const Version *version)
{
    const size_t dash = list_find(fields, "-");
    if (dash <= MOUNT_POINT || dash + MOUNT_OPTIONS >= fields.count ||
        !str_equal(fields.items[dash + MOUNT_TYPE], version->file_system))
        return false;
    return !*version->controller ||
           list_has(list_split(fields.items[dash + MOUNT_OPTIONS], ","), version->controller);
}

// systemd puts backslashes into the names of groups.
static const char *unescaped(const char *field)
{
    return str_replace(str_replace(field, "\\040", " "), "\\134", "\\");
}

// No limit is written as "max", or as a huge number.
static void lower_to(uint64_t *limit, const char *text)
{
    if (text && isdigit((unsigned char)*text) && strtoull(text, NULL, 10) < *limit)
        *limit = strtoull(text, NULL, 10);
}

static void read_group(const char *folder, const Version *version, CgroupMemory *memory)
{
    uint64_t limit = UINT64_MAX;
    const StrList names = list_split(version->limit_files, " ");
    EACH (name, names)
        lower_to(&limit, file_text(path_join(folder, *name)));
    uint64_t used = strtoull(str_or(file_text(path_join(folder, version->usage_file)), "0"), NULL, 10);
    const StrList figures = file_lines(path_join(folder, "memory.stat"));
    EACH (figure, figures) {
        // Version 1 also tells of the groups above those that a container sees.
        lower_to(&limit, str_after(*figure, "hierarchical_memory_limit "));
        const size_t name_size = strcspn(*figure, " ");
        if (str_among(str_copy(*figure, name_size), version->cache_figures))
            used -= MIN(used, strtoull(*figure + name_size, NULL, 10));
    }
    memory->available = MIN(memory->available, limit - MIN(limit, used));
    if (limit < memory->limit) {
        memory->limit = limit;
        memory->group = folder;
    }
}

static void read_version(const char *process, const Version *version, CgroupMemory *memory)
{
    const char *group = own_group(process, version);
    if (!group)
        return;
    const StrList mounts = file_lines(path_join(process, "mountinfo"));
    EACH (mount, mounts) {
        const StrList fields = list_split(*mount, " ");
        if (!mounts_version(fields, version))
            continue;
        // A container may have only its own part of the tree mounted.
        const char *below = path_below(group, unescaped(fields.items[MOUNT_ROOT]));
        if (!below)
            continue;
        const char *folder = unescaped(fields.items[MOUNT_POINT]);
        read_group(folder, version, memory);
        const StrList names = list_split(below, "/");
        EACH (name, names) {
            folder = path_join(folder, *name);
            read_group(folder, version, memory);
        }
    }
}

CgroupMemory cgroup_memory(const char *process)
{
    CgroupMemory memory = {UINT64_MAX, UINT64_MAX, ""};
    for (size_t i = 0; i < COUNT(versions); i++)
        read_version(process, &versions[i], &memory);
    return memory;
}
