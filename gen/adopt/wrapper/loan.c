#include "adopt/wrapper/loan.h"

#include "adopt/wrapper/idle_cores.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/memory.h"
#include "run/memory/reservation.h"
#include "run/share/groups.h"

#include <unistd.h>

enum { LOOK_MICROSECONDS = 10000 };

typedef struct {
    int pipe;
    cpu_set_t processors;
    Ticks at_start; // of the call
} Terms;

typedef struct {
    pid_t step;
    const char *place;
    const char *mark; // a file that is there until the loan is repaid
    Jobserver server;
} Loan;

// In a process of its own, so that Make has its tokens right even if the step is killed.
static int lend_and_collect(void *context)
{
    Loan *loan = context;
    const bool has_lent = jobserver_lend(&loan->server);
    while (has_lent && !loan->server.tokens.size && jobserver_await(&loan->server)) {
        // While the step waits for the header, only a token that Make has no use for.
        if (work_is_starting(loan->place) && process_identity(loan->step))
            usleep(LOOK_MICROSECONDS);
        jobserver_take_now(&loan->server);
    }
    return !file_remove(loan->mark);
}

static bool has_had_idle_core(const Terms *terms, Ticks since)
{
    return core_was_idle(since, ticks_now(&terms->processors), (size_t)CPU_COUNT(&terms->processors));
}

// With a core idle, another job would get nothing done sooner. The step keeps its place in the queue for
// memory, so that job must fit beside it.
static bool pays(const Terms *terms)
{
    enum { MEBIBYTES_FOR_A_JOB = 2048 };
    return !has_had_idle_core(terms, terms->at_start) &&
           memory_unreserved() >= (uint64_t)MEBIBYTES_FOR_A_JOB * MEBIBYTE;
}

static bool is_repaid_within_a_second(const Loan *loan)
{
    enum { LOOKS = 100 };
    for (size_t i = 0; i < LOOKS && file_exists(loan->mark); i++)
        usleep(LOOK_MICROSECONDS);
    return !file_exists(loan->mark);
}

// The jobs that have the tokens may all be waiting for this one, as behind a recipe's own lock. An idle core
// shows that, unless other programs fill it.
static void await_repayment(const Terms *terms, const Loan *loan)
{
    enum { MOST_SECONDS = 30 };
    bool is_ready = false;
    for (size_t seconds = 0; seconds < MOST_SECONDS;) {
        // Asked no more once it is, since another's look at the lock reads as work.
        is_ready = is_ready || !work_is_starting(loan->place);
        const Ticks before = ticks_now(&terms->processors);
        if (is_repaid_within_a_second(loan) || (is_ready && has_had_idle_core(terms, before)))
            return;
        seconds += is_ready;
    }
}

static void lend(const void *context, const SharedBuild *build, const char *place)
{
    const Terms *terms = context;
    Loan loan = {
        getpid(), place, str_format("%s/loan-%d", build->folder, (int)getpid()), {.pipe = terms->pipe}};
    if (pays(terms) && file_write(loan.mark, bytes_of("")) &&
        shared_build_detach(lend_and_collect, &loan, terms->pipe))
        await_repayment(terms, &loan);
}

JobLender job_lender(const Jobserver *server)
{
    if (server->pipe < 0)
        return (JobLender){0};
    Terms *terms = NEW(Terms);
    *terms = (Terms){server->pipe, allowed_processors(), .at_start = {0}};
    terms->at_start = ticks_now(&terms->processors);
    return (JobLender){lend, terms};
}
