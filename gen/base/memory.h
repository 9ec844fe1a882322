// How much memory there is for this process and those that it starts, by the machine and its control groups.
// All sizes are in bytes.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#define MEBIBYTE ((uint64_t)1 << 20)

uint64_t memory_limit(void);
// What can be taken now, without swapping and without a kill.
uint64_t memory_available(void);
// The same for all processes that are under one limit.
const char *memory_domain(void);
// What is resident, less what the kernel may take back. 0 if `pid` has ended.
uint64_t memory_in_use(pid_t pid);
// All that is resident, with all its descendants.
uint64_t memory_resident_in_tree(pid_t pid);
// How many processes the kernel has killed for memory so far, in any group.
uint64_t memory_kill_count(void);
// Has the kernel kill this process and its children before others, such as the user's editor.
void memory_offer_as_victim(void);
