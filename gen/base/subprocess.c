#include "base/subprocess.h"

#include "base/arena.h"
#include "base/diag.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    const SubprocessSet *set;
    SubprocessSpec spec;
    pid_t parent;
} Birth;

int64_t milliseconds_now(void)
{
    enum { THOUSAND = 1000 };
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * THOUSAND + now.tv_nsec / THOUSAND / THOUSAND;
}

bool subprocesses_open(SubprocessSet *set, Heed heed)
{
    *set = (SubprocessSet){0};
    return signals_hold(&set->signals, heed);
}

void subprocesses_close(const SubprocessSet *set)
{
    signals_release(&set->signals);
}

// Outside the terminal's foreground group, a read from it would stop the child.
static bool leave_foreground(void)
{
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return (nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && setpgid(0, 0) == 0 &&
            signal(SIGTTOU, SIG_IGN) != SIG_ERR) ||
           fail_system("cannot set up a process");
}

static int become_child(void *context)
{
    const Birth *birth = context;
    const SubprocessSpec spec = birth->spec;
    if (spec.orphan_signal &&
        (prctl(PR_SET_PDEATHSIG, spec.orphan_signal) != 0 || getppid() != birth->parent))
        return CANNOT_RUN_STATUS;
    subprocesses_close(birth->set);
    if (spec.has_group && !leave_foreground())
        return CANNOT_RUN_STATUS;
    return spec.body(spec.context);
}

Subprocess *subprocesses_start(SubprocessSet *set, SubprocessSpec spec)
{
    // Orphans come to this process, which can then tell when a group is empty.
    if (spec.has_group && prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
        fail_system("cannot start a process");
        return NULL;
    }
    Subprocess *child = NEW(Subprocess);
    *child = (Subprocess){spec.context, .is_running = true};
    if (!process_fork(become_child, &(Birth){set, spec, getpid()}, &child->pid))
        return NULL;
    if (spec.has_group) {
        child->group = child->pid;
        // The child does the same, so one of the calls may fail.
        setpgid(child->pid, child->group);
    }
    PUSH(&set->started, child);
    set->running++;
    return child;
}

static void note_end(SubprocessSet *set, pid_t pid, int wait_status)
{
    EACH (each, set->started) {
        Subprocess *child = *each;
        if (child->pid != pid || !child->is_running)
            continue;
        child->is_running = false;
        child->status = process_exit_status(wait_status);
        if (WIFSIGNALED(wait_status))
            child->signal = WTERMSIG(wait_status);
        PUSH(&set->finished, child);
        set->running--;
    }
}

static void collect(SubprocessSet *set)
{
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        note_end(set, pid, status);
    // The number of an empty group is free for others.
    EACH (child, set->finished)
        if ((*child)->group && kill(-(*child)->group, 0) != 0)
            (*child)->group = 0;
}

Interruption subprocesses_wait(SubprocessSet *set, int descriptor, int64_t milliseconds)
{
    struct pollfd sources[] = {{set->signals.descriptor, POLLIN, 0}, {descriptor, POLLIN, 0}};
    // Whatever it returns, the callers look at everything.
    (void)poll(sources, COUNT(sources), (int)MIN(milliseconds, INT_MAX));
    const Interruption interruption = signals_read(&set->signals);
    collect(set);
    return interruption;
}

Subprocess *subprocesses_next_finished(SubprocessSet *set)
{
    if (set->taken == set->finished.count)
        return NULL;
    return set->finished.items[set->taken++];
}

static bool is_gone(SubprocessSet *set, const Subprocess *child)
{
    collect(set);
    return !child->is_running && !child->group;
}

static void signal_and_wait(SubprocessSet *set, const Subprocess *child, int number)
{
    enum { PATIENCE_MILLISECONDS = 2000, RETRY_MICROSECONDS = 2000 };
    if (is_gone(set, child))
        return;
    const pid_t target = child->group ? -child->group : child->pid;
    kill(target, number);
    kill(target, SIGCONT);
    const int64_t deadline = milliseconds_now() + PATIENCE_MILLISECONDS;
    while (!is_gone(set, child) && milliseconds_now() < deadline)
        usleep(RETRY_MICROSECONDS);
}

void subprocesses_end(SubprocessSet *set, const Subprocess *child, int number)
{
    signal_and_wait(set, child, number);
    signal_and_wait(set, child, SIGKILL);
}

const Subprocess *subprocess_run_in_front(StrList argv)
{
    SubprocessSet set;
    if (!subprocesses_open(&set, HEED_EVEN_IF_IGNORED))
        return NULL;
    ProcessSpec *program = NEW(ProcessSpec);
    program->argv = argv;
    const Subprocess *child =
        subprocesses_start(&set, (SubprocessSpec){process_become, program, .orphan_signal = SIGKILL});
    while (child && child->is_running) {
        const Interruption interruption = subprocesses_wait(&set, NO_DESCRIPTOR, NO_TIMEOUT);
        if (interruption.signal && !interruption.is_from_terminal && child->is_running)
            kill(child->pid, interruption.signal);
    }
    if (!child || !child->status)
        subprocesses_close(&set);
    return child;
}

static bool fill_pool(SubprocessSet *set, Pool pool)
{
    while (set->running < pool.jobs && set->started.count < pool.count) {
        char *item = (char *)pool.items + set->started.count * pool.item_size;
        if (!subprocesses_start(set, (SubprocessSpec){pool.body, item, .orphan_signal = SIGTERM}))
            return false;
    }
    return true;
}

bool pool_run(Pool pool, Heed heed, Interruption *interruption)
{
    SubprocessSet set;
    *interruption = (Interruption){0};
    if (!subprocesses_open(&set, heed))
        return false;
    bool goes_on = fill_pool(&set, pool);
    bool has_failure = false;
    while (set.running) {
        EACH (child, set.started)
            if (!goes_on && (*child)->is_running)
                kill((*child)->pid, SIGTERM);
        const Interruption latest = subprocesses_wait(&set, NO_DESCRIPTOR, NO_TIMEOUT);
        if (latest.signal)
            *interruption = latest;
        for (const Subprocess *child = NULL; (child = subprocesses_next_finished(&set));) {
            has_failure = has_failure || child->status;
            if (pool.on_end)
                pool.on_end(child);
        }
        goes_on = goes_on && !latest.signal && fill_pool(&set, pool);
    }
    subprocesses_close(&set);
    return goes_on && (!has_failure || fail_quietly());
}
