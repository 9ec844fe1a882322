#include "base/memory.h"

#include "base/cgroup.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define SELF "/proc/self"

enum { KIBIBYTE = 1024 };

static uint64_t page_size(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

static uint64_t installed(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * page_size();
}

// The number after `label`, or `fallback`.
static uint64_t figure(const char *path, const char *label, uint64_t fallback)
{
    const char *found = strstr(str_or(file_text(path), ""), label);
    if (!found)
        return fallback;
    return strtoull(found + strlen(label), NULL, 10);
}

uint64_t memory_limit(void)
{
    const uint64_t allowed = cgroup_memory(SELF).limit;
    return MIN(allowed, installed());
}

uint64_t memory_available(void)
{
    const uint64_t on_machine = figure("/proc/meminfo", "\nMemAvailable:", installed() / KIBIBYTE) * KIBIBYTE;
    const uint64_t in_group = cgroup_memory(SELF).available;
    return MIN(on_machine, in_group);
}

const char *memory_domain(void)
{
    const CgroupMemory memory = cgroup_memory(SELF);
    return memory.limit < installed() ? memory.group : "machine";
}

static uint64_t memory_resident(pid_t pid)
{
    return figure(str_format("/proc/%d/statm", (int)pid), " ", 0) * page_size();
}

uint64_t memory_in_use(pid_t pid)
{
    const uint64_t spare = figure(str_format("/proc/%d/smaps_rollup", (int)pid), "\nLazyFree:", 0) * KIBIBYTE;
    const uint64_t resident = memory_resident(pid);
    return resident - MIN(spare, resident);
}

uint64_t memory_resident_in_tree(pid_t pid)
{
    uint64_t total = memory_resident(pid);
    const char *path = str_format("/proc/%d/task/%d/children", (int)pid, (int)pid);
    const StrList children = list_split(str_or(file_text(path), ""), " \n");
    EACH (child, children)
        total += memory_resident_in_tree((pid_t)strtol(*child, NULL, 10));
    return total;
}

uint64_t memory_kill_count(void)
{
    return figure("/proc/vmstat", "\noom_kill ", 0);
}

void memory_offer_as_victim(void)
{
    // Half way up the scale. It is only ever raised, which takes no privilege.
    static const char path[] = SELF "/oom_score_adj";
    static const char score[] = "500";
    if (strtol(str_or(file_text(path), score), NULL, 10) < strtol(score, NULL, 10))
        (void)file_write(path, bytes_of(score));
}
