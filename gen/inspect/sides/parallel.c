#include "inspect/sides/parallel.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/subprocess.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
    IndexedJob *job;
    const void *context;
    size_t index;
    const char *log;
    bool has_failed;
} ParallelTask;

static int run_task(void *context)
{
    const ParallelTask *task = context;
    const int log = open(task->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0)
        return !fail_system("cannot write %s", task->log);
    return !task->job(task->index, task->context);
}

static void note_end(const Subprocess *child)
{
    ParallelTask *task = child->context;
    task->has_failed = child->status;
}

bool in_parallel(size_t count, IndexedJob *job, const void *context)
{
    if (!count)
        return true;
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    VEC(ParallelTask) tasks = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(&tasks, {job, context, i, .log = str_format("%s/%zu", folder, i)});
    Interruption interruption = {0};
    const Pool pool = {tasks.items, count, sizeof(ParallelTask), processor_count(), run_task, note_end};
    const bool ok = pool_run(pool, HEED_UNLESS_IGNORED, &interruption);
    EACH (task, tasks) {
        if (!task->has_failed)
            continue;
        fail("a compile on the side has failed:\n%s", str_trim(str_or(file_text(task->log), "")));
        break;
    }
    folder_remove(folder);
    if (interruption.signal)
        signals_die_of(interruption.signal);
    return ok;
}
