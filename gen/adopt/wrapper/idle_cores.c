#include "adopt/wrapper/idle_cores.h"

#include "base/file.h"
#include "base/subprocess.h"

#include <ctype.h>
#include <stdlib.h>

Ticks ticks_of(const char *text, const cpu_set_t *processors)
{
    enum { IDLE = 4, WAITING_FOR_DISK = 5, LAST_OWN_FIELD = 8 };
    Ticks ticks = {0};
    for (Bytes rest = bytes_of(text); bytes_start(rest, "cpu");) {
        const Bytes line = line_next(&rest);
        const StrList fields = list_split(str_copy(line.data, line.size), " \n");
        const char *number = str_after(fields.items[0], "cpu");
        if (!isdigit((unsigned char)*number) || !CPU_ISSET(strtoul(number, NULL, 10), processors))
            continue;
        for (size_t i = 1; i < fields.count && i <= LAST_OWN_FIELD; i++) {
            const uint64_t count = strtoull(fields.items[i], NULL, 10);
            ticks.total += count;
            if (i == IDLE || i == WAITING_FOR_DISK)
                ticks.idle += count;
        }
    }
    return ticks;
}

// Some sandboxes count no ticks at all, and then the locks alone decide.
bool core_was_idle(Ticks before, Ticks after, size_t count)
{
    return 3 * count * (after.idle - before.idle) >= 2 * (after.total - before.total);
}

Ticks ticks_now(const cpu_set_t *processors)
{
    return ticks_of(str_or(file_text("/proc/stat"), ""), processors);
}

cpu_set_t allowed_processors(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        CPU_ZERO(&allowed);
    return allowed;
}

static void sample(IdleCores *cores)
{
    cores->sampled = ticks_now(&cores->allowed);
    cores->sampled_at = milliseconds_now();
}

static bool lock_core(IdleCores *cores)
{
    for (int i = 0; i < CPU_COUNT(&cores->allowed); i++) {
        const int lock = file_try_lock(layout_in_state(cores->layout, str_format("steps/core%d", i)));
        if (lock >= 0) {
            PUSH(&cores->locks, lock);
            return true;
        }
    }
    return false;
}

IdleCores idle_cores_open(const Layout *layout)
{
    IdleCores cores = {.layout = layout, .allowed = allowed_processors()};
    lock_core(&cores);
    sample(&cores);
    return cores;
}

bool idle_cores_take(IdleCores *cores, size_t running)
{
    if (cores->locks.count > running)
        return true;
    if (milliseconds_now() - cores->sampled_at < IDLE_SAMPLE_MILLISECONDS)
        return false;
    const Ticks before = cores->sampled;
    sample(cores);
    return core_was_idle(before, cores->sampled, (size_t)CPU_COUNT(&cores->allowed)) && lock_core(cores) &&
           cores->locks.count > running;
}

void idle_cores_keep(IdleCores *cores, size_t count)
{
    while (cores->locks.count > count)
        file_unlock(cores->locks.items[--cores->locks.count]);
}
