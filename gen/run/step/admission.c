#include "run/step/admission.h"

#include "base/diag.h"
#include "base/memory.h"
#include "base/process.h"
#include "run/memory/peaks.h"
#include "run/memory/reservation.h"
#include "run/warm/warm.h"

#include <inttypes.h>
#include <signal.h>

typedef enum { RESULT_DONE, RESULT_FAILED, RESULT_KILLED } Result;

static Result run_reserved(Run *run, StepBody *body, PeakKey key)
{
    const Reservation reservation = memory_reserve(run->is_alone ? ALL_MEMORY : peak_expected(key));
    const uint64_t kills = memory_kill_count();
    size_t stopped = 0;
    const bool ok = (!run->is_alone || warm_stop_all(&run->layout, &stopped)) && body(run);
    // A driver such as g++ hides how its child has ended, so the kernel is asked too.
    const bool was_killed =
        process_failure_status() == KILLED_STATUS + SIGKILL || memory_kill_count() != kills;
    // Before the release, so that the next step's guess is the better for it.
    const bool is_recorded = run->tracker.found.skipped || peak_record(key, !ok || run->is_partial);
    memory_release(reservation);
    if (ok)
        return is_recorded ? RESULT_DONE : RESULT_FAILED;
    return was_killed ? RESULT_KILLED : RESULT_FAILED;
}

bool run_within_memory(Run *run, StepBody *body)
{
    if (!run->is_heavy)
        return body(run);
    const PeakKey key = {&run->layout, run->step.outputs.items[0], step_kind_name(run->step.kind)};
    memory_offer_as_victim();
    Result result = run_reserved(run, body, key);
    if (result == RESULT_KILLED) {
        note("%s: the compiler was killed, most likely for want of memory; it runs once more, alone",
             key.output);
        run->is_alone = true;
        result = run_reserved(run, body, key);
    }
    if (result != RESULT_KILLED)
        return result == RESULT_DONE;
    return fail("the compiler of %s was killed even alone, with %" PRIu64 " MiB of memory available",
                key.output, memory_available() / MEBIBYTE) ||
           hint("give the build more memory, or split the source");
}
