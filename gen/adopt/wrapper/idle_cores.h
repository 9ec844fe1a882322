// Without a jobserver, a compile runs its steps side by side only on cores that nothing else wants. Each
// running step of any call in the folder holds one core's lock, and the kernel tells of all other work.
#pragma once

#include "base/layout.h"
#include "base/vec.h"

#include <sched.h>
#include <stdint.h>

// Clock ticks since the machine started, summed over some processors.
typedef struct {
    uint64_t idle, total;
} Ticks;

typedef struct {
    const Layout *layout;
    cpu_set_t allowed;
    VEC(int) locks;
    Ticks sampled;
    int64_t sampled_at; // in milliseconds
} IdleCores;

enum { IDLE_SAMPLE_MILLISECONDS = 60 };

// Takes a core for the call's first step, if there is one left.
IdleCores idle_cores_open(const Layout *layout);
// Whether one more step may start beside `running` others. Ask again after a sample's time.
bool idle_cores_take(IdleCores *cores, size_t running);
// Gives back all but `count`.
void idle_cores_keep(IdleCores *cores, size_t count);
cpu_set_t allowed_processors(void);
Ticks ticks_now(const cpu_set_t *processors);
// From the text of /proc/stat.
Ticks ticks_of(const char *text, const cpu_set_t *processors);
// Whether most of one among `count` processors was idle in between.
bool core_was_idle(Ticks before, Ticks after, size_t count);
