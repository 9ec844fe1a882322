#include "stand_in/executor.h"

#include "base/diag.h"
#include "base/file.h"
#include "stand_in/jobserver.h"
#include "step/step.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { TASK_WAITING, TASK_RUNNING, TASK_DONE } TaskState;

typedef struct {
    const Edge *edge;
    TaskState state;
    pid_t pid;
} Task;

typedef struct {
    const Graph *graph;
    VEC(Task) tasks;
    Map producers; // Task by output
    Jobserver server;
    size_t jobs, running, started;
    bool distrust_times, failed;
} Executor;

StrList edge_dependencies(const Graph *graph, const Edge *edge)
{
    return file_lines(layout_record(graph->layout, edge->outputs.items[0], ".d"));
}

static bool is_current(const Graph *graph, const Edge *edge)
{
    const char *stamp = layout_record(graph->layout, edge->outputs.items[0], ".stamp");
    const int64_t time = file_info(stamp).modified;
    StrList files = edge_dependencies(graph, edge);
    if (edge->rule->step.kind == STEP_FRONTEND && !files.count)
        return false;
    list_extend(&files, edge->inputs);
    EACH (path, files) {
        const FileInfo info = file_info(*path);
        if (!info.exists || info.changed > time)
            return false;
    }
    EACH (path, edge->outputs)
        if (!file_exists(*path))
            return false;
    return str_equal(file_text(stamp), edge_fingerprint(edge));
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

// The first task that must run and can, or NULL.
static Task *next_task(Executor *executor)
{
    for (bool progress = !executor->failed; progress;) {
        progress = false;
        EACH (task, executor->tasks) {
            if (!is_ready(executor, task))
                continue;
            if (executor->distrust_times || !is_current(executor->graph, task->edge))
                return task;
            task->state = TASK_DONE;
            progress = true;
        }
    }
    return NULL;
}

static void start(Executor *executor, Task *task)
{
    fflush(NULL);
    task->pid = fork();
    if (task->pid == 0) {
        const Edge *edge = task->edge;
        jobserver_release_signals();
        Run run = {step_fill(&edge->rule->step, edge->bindings), *executor->graph->layout, DRIVER_STAND_IN,
                   .stamp = edge_fingerprint(edge)};
        const bool ok = step_run(&run);
        if (!ok)
            error_print();
        _exit(!ok);
    }
    executor->failed |= task->pid < 0 && !fail_system("cannot start a step");
    executor->running += task->pid > 0;
    executor->started++;
    task->state = TASK_RUNNING;
}

// Takes every child that has ended, since one signal may stand for several.
static void reap(Executor *executor)
{
    int status = 0;
    for (pid_t pid = waitpid(-1, &status, WNOHANG); pid > 0; pid = waitpid(-1, &status, WNOHANG)) {
        EACH (task, executor->tasks) {
            if (task->state != TASK_RUNNING || task->pid != pid)
                continue;
            task->state = TASK_DONE;
            executor->running--;
            executor->failed |= status != 0;
            if (WIFSIGNALED(status))
                fail("a step was killed by signal %d", WTERMSIG(status));
        }
    }
}

static void run_pass(Executor *executor)
{
    for (Task *task = next_task(executor); task || executor->running; task = next_task(executor)) {
        Jobserver *server = &executor->server;
        if (task && executor->running < executor->jobs + server->tokens.size) {
            start(executor, task);
            continue;
        }
        jobserver_keep(server, executor->running - 1);
        jobserver_wait(server, task);
        reap(executor);
    }
}

bool execute(const Graph *graph, size_t jobs, bool distrust_times)
{
    enum { MOST_PASSES = 5 };
    Executor executor = {
        .graph = graph, .server = jobserver_open(), .jobs = jobs, .distrust_times = distrust_times};
    executor.jobs = executor.server.pipe >= 0 ? 1 : jobs;
    EACH (edge, graph->edges)
        if (edge->rule->step.kind != STEP_SASS)
            PUSH(&executor.tasks, {.edge = edge});
    EACH (task, executor.tasks)
        EACH (output, task->edge->outputs)
            map_put(&executor.producers, *output, task);
    // A step that fails prints its own error.
    fail_quietly();
    // The caller's output will be newer than a file saved meanwhile, so the last pass must find nothing to
    // do.
    for (size_t pass = 0; !executor.failed && (pass == 0 || executor.started); pass++) {
        executor.failed =
            pass == MOST_PASSES && !fail("the sources keep changing while they are being compiled");
        executor.started = 0;
        EACH (task, executor.tasks)
            task->state = TASK_WAITING;
        run_pass(&executor);
        executor.distrust_times = false;
    }
    jobserver_close(&executor.server);
    return !executor.failed;
}
