#include "adopt/wrapper/executor.h"

#include "adopt/wrapper/idle_cores.h"
#include "adopt/wrapper/jobserver.h"
#include "adopt/wrapper/loan.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/subprocess.h"
#include "model/toolchain/names.h"
#include "rules/fresh/evicted.h"
#include "run/share/groups.h"
#include "run/step/step.h"

#include <errno.h>
#include <string.h>

typedef enum { TASK_WAITING, TASK_RUNNING, TASK_DONE } TaskState;

typedef struct {
    const Edge *edge;
    TaskState state;
    const struct Executor *executor;
} Task;

typedef struct Executor {
    const Graph *graph;
    VEC(Task) tasks;
    Map producers; // Task by output
    Jobserver server;
    JobLender lender;
    IdleCores cores;
    ExecuteOptions options;
    SubprocessSet steps;
    size_t started; // in this pass
    bool failed;
} Executor;

static bool edge_must_run(const Graph *graph, const Edge *edge)
{
    return must_run(graph->layout, layout_record(graph->layout, edge->outputs.items[0]),
                    edge_fingerprint(edge));
}

bool only_ptx_has_changed(const Graph *graph)
{
    bool ptx_has_changed = false;
    EACH (edge, graph->edges) {
        const Step *step = &edge->rule->step;
        const bool compiles =
            step->kind == STEP_FRONTEND || step->kind == STEP_HOST || step->kind == STEP_COMPILE;
        if (compiles && edge_must_run(graph, edge))
            return false;
        if (step->ptx.editable.count && edge_must_run(graph, edge))
            ptx_has_changed = true;
    }
    return ptx_has_changed;
}

static bool is_ready(const Executor *executor, const Task *task)
{
    EACH (input, task->edge->inputs) {
        const Task *producer = map_get(&executor->producers, *input);
        if (producer && producer->state != TASK_DONE)
            return false;
    }
    return task->state == TASK_WAITING;
}

// The host compile's key tells whether it must, if it has one.
static bool is_forced(const Executor *executor, const Edge *edge)
{
    if (!executor->options.is_forced || edge->rule->step.kind != STEP_HOST)
        return executor->options.is_forced;
    return !record_read(layout_record(executor->graph->layout, edge->outputs.items[0])).key;
}

// Sends back the tasks whose evicted outputs `task` reads. Returns whether there were any.
static bool recall_inputs(Executor *executor, const Task *task)
{
    bool has_recalled = false;
    const Step step = step_fill(&task->edge->rule->step, task->edge->bindings);
    StrList step_inputs = list_copy(step.inputs);
    EACH (path, step.ptx.unchecked)
        ADD(&step_inputs, compiled_ptx_path(*path));
    EACH (input, step_inputs) {
        Task *producer = map_get(&executor->producers, *input);
        if (!producer || !file_is_evicted(*input))
            continue;
        if (!file_recall(*input))
            executor->failed = true;
        producer->state = TASK_WAITING;
        has_recalled = true;
    }
    return has_recalled;
}

// The first task that must run and can, or NULL.
static Task *next_task(Executor *executor)
{
    for (bool progress = true; progress && !executor->failed;) {
        progress = false;
        EACH (task, executor->tasks) {
            if (!is_ready(executor, task))
                continue;
            if (!is_forced(executor, task->edge) && !edge_must_run(executor->graph, task->edge))
                task->state = TASK_DONE;
            else if (!recall_inputs(executor, task))
                return task;
            progress = true;
        }
    }
    return NULL;
}

static int run_task(void *context)
{
    const Task *task = context;
    const Edge *edge = task->edge;
    Run run = {step_fill(&edge->rule->step, edge->bindings),
               *task->executor->graph->layout,
               NULL,
               edge_fingerprint(edge),
               edge->rule->heavy,
               .ptx_date = task->executor->options.ptx_date,
               .lender = task->executor->lender};
    return step_run(&run) ? 0 : process_failure_status();
}

static void start(Executor *executor, Task *task)
{
    if (!subprocesses_start(&executor->steps, (SubprocessSpec){run_task, .context = task})) {
        executor->failed = true;
        return;
    }
    executor->started++;
    task->state = TASK_RUNNING;
}

static void finish(Executor *executor, const Subprocess *step)
{
    Task *task = step->context;
    task->state = TASK_DONE;
    if (step->signal)
        fail("a step was killed by signal %d", step->signal);
    else if (step->status && !executor->failed && executor->options.status)
        *executor->options.status = step->status;
    if (step->status)
        executor->failed = true;
}

// Until a step ends or, with `wants_room`, until there may be room for another.
static void wait_for_steps(Executor *executor, bool wants_room)
{
    const bool samples_cores = wants_room && !executor->options.jobs;
    const Interruption interruption =
        subprocesses_wait(&executor->steps, wants_room ? executor->server.pipe : NO_DESCRIPTOR,
                          samples_cores ? IDLE_SAMPLE_MILLISECONDS : NO_TIMEOUT);
    if (interruption.signal) {
        jobserver_keep(&executor->server, 0);
        signals_die_of(interruption.signal);
    }
    if (wants_room)
        jobserver_take(&executor->server);
    for (const Subprocess *step = NULL; (step = subprocesses_next_finished(&executor->steps));)
        finish(executor, step);
}

static bool may_start(Executor *executor)
{
    if (executor->options.jobs)
        return executor->steps.running < executor->options.jobs + executor->server.tokens.size;
    return !executor->steps.running || idle_cores_take(&executor->cores, executor->steps.running);
}

static void run_pass(Executor *executor)
{
    Task *task = next_task(executor);
    while (task || executor->steps.running) {
        if (task && may_start(executor)) {
            start(executor, task);
            task = next_task(executor);
            continue;
        }
        const size_t running = executor->steps.running;
        jobserver_keep(&executor->server, running - 1);
        idle_cores_keep(&executor->cores, running);
        wait_for_steps(executor, task);
        if (executor->steps.running != running)
            task = next_task(executor);
    }
}

// On a small machine, two calls that begin with the same tool would have one wait while the other parses
// their headers. So one at a time begins with cicc, and the others with cudafe++. Returns that one's lock, or
// -1.
static int stagger_front_ends(Executor *executor)
{
    if (processor_count() > FEW_CORES)
        return -1;
    const int lock = file_try_lock(layout_in_state(executor->graph->layout, "steps/cicc-first"));
    if (lock >= 0 || errno != EWOULDBLOCK)
        return lock;
    EACH (task, executor->tasks) {
        const Step *step = &task->edge->rule->step;
        if (step->kind != STEP_FRONTEND || !str_equal(path_name(step->command.items[0]), "cudafe++"))
            continue;
        const Task first = *task;
        memmove(executor->tasks.items + 1, executor->tasks.items,
                (size_t)(task - executor->tasks.items) * sizeof first);
        executor->tasks.items[0] = first;
        break;
    }
    return -1;
}

bool execute(const Graph *graph, ExecuteOptions options)
{
    enum { MOST_PASSES = 5 };
    Executor executor = {.graph = graph, .server = jobserver_open(), .options = options};
    if (!subprocesses_open(&executor.steps, HEED_UNLESS_IGNORED))
        return false;
    executor.lender = job_lender(&executor.server);
    if (executor.server.pipe >= 0)
        executor.options.jobs = 1;
    if (!executor.options.jobs)
        executor.cores = idle_cores_open(graph->layout);
    EACH (edge, graph->edges)
        if (edge->rule->step.kind != STEP_SASS)
            PUSH(&executor.tasks, {edge, .executor = &executor});
    const int first_lock = stagger_front_ends(&executor);
    EACH (task, executor.tasks)
        EACH (output, task->edge->outputs)
            map_put(&executor.producers, *output, task);
    // A step that fails prints its own error.
    fail_quietly();
    // The caller's output will be newer than a file saved meanwhile, so the last pass must find nothing to
    // do.
    for (size_t pass = 0; !executor.failed && (pass == 0 || executor.started); pass++) {
        if (pass == MOST_PASSES) {
            fail("the sources keep changing while they are being compiled");
            executor.failed = true;
        }
        executor.started = 0;
        EACH (task, executor.tasks)
            task->state = TASK_WAITING;
        run_pass(&executor);
        executor.options.is_forced = false;
    }
    if (first_lock >= 0)
        file_unlock(first_lock);
    idle_cores_keep(&executor.cores, 0);
    jobserver_keep(&executor.server, 0);
    subprocesses_close(&executor.steps);
    return !executor.failed;
}
