// Heavy steps queue for memory, across all of a user's builds that are under one limit. A step starts when
// its need fits into what is available now, less what the steps before it have yet to take. The first in the
// queue always starts.
#pragma once

#include "base/list.h"

#include <stdint.h>

// A need that waits for all earlier steps, and keeps all later ones waiting.
#define ALL_MEMORY ((uint64_t)1 << 50)

typedef struct {
    const char *path; // NULL if there is no place for a queue
} Reservation;

// Waits for its turn. It ends with this process at the latest.
Reservation memory_reserve(uint64_t bytes);
void memory_release(Reservation reservation);
// The steps that run or wait.
size_t memory_queue_length(void);
// What is left for others once all steps in the queue have reached their peaks.
uint64_t memory_unreserved(void);
