#include "adopt/wrapper/loan.h"

#include "adopt/wrapper/idle_cores.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/subprocess.h"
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
        // Until the header is ready, only a token that Make has no use for.
        if (work_is_starting(loan->place))
            usleep(LOOK_MICROSECONDS);
        jobserver_take_now(&loan->server);
    }
    return !file_remove(loan->mark);
}

// With a core idle, another job would get nothing done sooner. The step keeps its place in the queue for
// memory, so that job must fit beside it.
static bool pays(const Terms *terms)
{
    enum { MEBIBYTES_FOR_A_JOB = 2048 };
    return !core_was_idle(terms->at_start, ticks_now(&terms->processors),
                          (size_t)CPU_COUNT(&terms->processors)) &&
           memory_unreserved() >= (uint64_t)MEBIBYTES_FOR_A_JOB * MEBIBYTE;
}

static void lend(const void *context, const SharedBuild *build, const char *place)
{
    // All other jobs may be waiting for this one, as behind a recipe's own lock.
    enum { PATIENCE_MILLISECONDS = 5000 };
    const Terms *terms = context;
    Loan loan = {place, str_format("%s/loan-%d", build->folder, (int)getpid()), {.pipe = terms->pipe}};
    if (!pays(terms) || !file_write(loan.mark, bytes_of("")) ||
        !shared_build_detach(lend_and_collect, &loan, terms->pipe))
        return;
    for (int64_t since = milliseconds_now();
         file_exists(loan.mark) && milliseconds_now() - since < PATIENCE_MILLISECONDS;) {
        usleep(LOOK_MICROSECONDS);
        if (work_is_starting(place))
            since = milliseconds_now();
    }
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
