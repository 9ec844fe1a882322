// The queue is a folder of empty files, named "DOMAIN TIME BYTES PROCESS". A step heeds only those before its
// own, so no lock is needed, and a large step is never starved by small ones.
#include "run/memory/reservation.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/identity.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/private_folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

typedef enum { WORD_DOMAIN, WORD_TIME, WORD_BYTES, WORD_PROCESS, WORD_COUNT } NameWord;

typedef struct {
    pid_t pid;
    uint64_t bytes;
} Claim;

typedef VEC(Claim) Claims;

static bool is_ancestor(pid_t pid)
{
    pid_t above = getppid();
    while (above > 1 && above != pid)
        above = process_parent(above);
    return above == pid;
}

// Those of live steps that come before the name `own`.
static Claims claims_before(const char *folder, const char *domain, const char *own)
{
    Claims claims = {0};
    const StrList names = folder_names(folder);
    for (size_t i = 0; i < names.count && !str_equal(names.items[i], own); i++) {
        const StrList words = list_split(names.items[i], " ");
        if (words.count != WORD_COUNT)
            continue;
        const pid_t pid = (pid_t)strtol(words.items[WORD_PROCESS], NULL, 10);
        if (!str_equal(process_identity(pid), words.items[WORD_PROCESS]))
            (void)file_remove(path_join(folder, names.items[i]));
        else if (str_equal(words.items[WORD_DOMAIN], domain))
            PUSH(&claims, {pid, strtoull(words.items[WORD_BYTES], NULL, 10)});
    }
    return claims;
}

// Peaks vary from run to run, and light steps reserve nothing.
static uint64_t usable_memory(void)
{
    enum { SPARE_SHARE = 16 };
    const uint64_t available = memory_available();
    return available - available / SPARE_SHARE;
}

static uint64_t yet_to_take(Claim claim)
{
    const uint64_t taken = memory_resident_in_tree(claim.pid);
    return claim.bytes - MIN(claim.bytes, taken);
}

static bool has_room(Claims claims, uint64_t bytes)
{
    const uint64_t usable = usable_memory();
    uint64_t wanted = bytes;
    EACH (claim, claims)
        wanted += claim->bytes;
    if (wanted <= usable)
        return true;
    // Waiting for a suspended build, or for the step that runs this one, might never end.
    bool is_first = true;
    wanted = bytes;
    EACH (claim, claims) {
        if (process_is_stopped(claim->pid) || is_ancestor(claim->pid))
            continue;
        is_first = false;
        wanted += yet_to_take(*claim);
        if (wanted > usable)
            return false;
    }
    return is_first || wanted <= usable_memory();
}

static bool is_its_turn(const char *folder, const char *domain, const char *name, uint64_t bytes)
{
    ArenaMark *mark = arena_mark();
    const Claims claims = claims_before(folder, domain, name);
    const bool may_start = !claims.count || has_room(claims, bytes);
    arena_release(mark);
    return may_start;
}

Reservation memory_reserve(uint64_t bytes)
{
    enum { RETRY_MICROSECONDS = 50000 };
    const char *folder = private_folder("memory");
    const char *process = process_identity(getpid());
    if (!folder || !process)
        return (Reservation){0};
    const char *domain = hash_name(memory_domain());
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const char *name = str_format("%s %012jd.%09ld %" PRIu64 " %s", domain, (intmax_t)now.tv_sec, now.tv_nsec,
                                  bytes, process);
    const Reservation reservation = {path_join(folder, name)};
    if (!file_write(reservation.path, bytes_of("")))
        return (Reservation){0};
    while (file_exists(reservation.path) && !is_its_turn(folder, domain, name, bytes))
        usleep(RETRY_MICROSECONDS);
    return reservation;
}

void memory_release(Reservation reservation)
{
    if (reservation.path)
        unlink(reservation.path);
}

static Claims all_claims(void)
{
    const char *folder = private_folder("memory");
    return folder ? claims_before(folder, hash_name(memory_domain()), NULL) : (Claims){0};
}

size_t memory_queue_length(void)
{
    return all_claims().count;
}

uint64_t memory_unreserved(void)
{
    uint64_t left = usable_memory();
    const Claims claims = all_claims();
    EACH (claim, claims) {
        const uint64_t wanted = yet_to_take(*claim);
        left -= MIN(left, wanted);
    }
    return left;
}
