#include "inspect/replay/replayer.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/subprocess.h"
#include "inspect/replay/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool start_gpu(const ReplayJob *job)
{
    AddressRanges all = {0};
    EACH (launch, job->launches) {
        Capture capture;
        if (!capture_open(launch->capture, &capture))
            return false;
        const AddressRanges own = capture_pages(&capture);
        EACH (range, own)
            PUSH(&all, *range);
        capture_close(&capture);
    }
    return gpu_start(all);
}

// What kernels print is compared, and not shown.
static bool keep_output(void)
{
    const int file = memfd_create("printed", 0);
    return (file >= 0 && dup2(file, STDOUT_FILENO) >= 0) || fail_system("cannot keep what the kernel prints");
}

static bool run_on_bench(Bench *bench, cJSON *result)
{
    if (!bench_open(bench))
        return false;
    if (bench->job->mode == REPLAY_ONCE)
        return memory_restore(&bench->memory, VERSION_YOURS) && bench_launch(bench, VERSION_YOURS) &&
               bench_wait(bench, VERSION_YOURS);
    const bool is_timed = bench->job->mode == REPLAY_CHECK_AND_TIME && !bench->launch->is_jittered;
    return bench_check(bench, result) && (!is_timed || bench_time(bench, result));
}

static bool replay_launch(const ReplayJob *job, const ReplayLaunch *launch, FILE *out, bool *is_broken)
{
    Capture capture;
    if (!capture_open(launch->capture, &capture) || !capture_check_memory(launch->capture, &capture))
        return false;
    Bench bench = {job, launch, &capture, .device = 0};
    cJSON *result = result_for_launch(&capture);
    if (!run_on_bench(&bench, result)) {
        if (job->mode == REPLAY_ONCE)
            return false;
        result_worsen(result, bench.fault, error_as_reason());
    }
    *is_broken = bench.is_broken;
    cJSON_AddBoolToObject(result, "moved", memory_is_moved(&bench.memory));
    if (fprintf(out, "%s\n", json_text(result)) < 0 || fflush(out) != 0)
        return fail_system("cannot write %s", job->results);
    if (launch != &LAST(job->launches)) {
        bench_close(&bench);
        capture_close(&capture);
    }
    return true;
}

bool replayer_main(StrList arguments)
{
    ReplayJob job;
    if (!job_read(arguments.count ? arguments.items[0] : "", &job))
        return false;
    // A hang would otherwise be in the launch, where no time limit holds.
    unsetenv("CUDA_LAUNCH_BLOCKING");
    // A context starts faster with fewer.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", true);
    if ((job.mode != REPLAY_ONCE && !keep_output()) || !start_gpu(&job))
        return false;
    FILE *out = fopen(job.results, "we");
    if (!out)
        return fail_system("cannot write %s", job.results);
    bool is_broken = false;
    for (size_t i = 0; i < job.launches.count && !is_broken; i++) {
        ArenaMark *mark = arena_mark();
        if (!replay_launch(&job, &job.launches.items[i], out, &is_broken))
            return false;
        fail_quietly();
        arena_release(mark);
    }
    // The driver's exit handlers take long, and would wait for a kernel that hangs. A tool may need them.
    if (job.mode != REPLAY_ONCE)
        _exit(EXIT_SUCCESS);
    return true;
}

static bool start(ReplayJob *job, StrList tool, OutputMode mode, const char *scratch, ProcessResult *process)
{
    const char *path = path_join(scratch, "job.json");
    job->results = path_join(scratch, "results");
    ProcessSpec spec = {.argv = list_copy(tool)};
    ADD(&spec.argv, program_self(), REPLAY_COMMAND, path);
    SubprocessSet set;
    if (!job_write(path, job) || !file_remove(job->results) || !process_redirect(&spec, mode) ||
        !subprocesses_open(&set, HEED_UNLESS_IGNORED))
        return false;
    const Subprocess *child =
        subprocesses_start(&set, (SubprocessSpec){process_become, &spec, .orphan_signal = SIGKILL});
    int number = 0;
    while (child && child->is_running && !number)
        number = subprocesses_wait(&set, NO_DESCRIPTOR, NO_TIMEOUT).signal;
    if (number) {
        subprocesses_end(&set, child, number);
        folder_remove(scratch);
        signals_die_of(number);
    }
    subprocesses_close(&set);
    *process = process_output(&spec, mode, child ? child->status : 1);
    return child;
}

// By itself, compute-sanitizer exits with 0 whatever it finds, and misses an overrun into the next
// allocation.
static StrList with_sanitizer_defaults(StrList tool)
{
    const char *line = list_join(tool, " ");
    StrList command = {0};
    EACH (word, tool) {
        ADD(&command, *word);
        if (!str_equal(path_name(*word), "compute-sanitizer"))
            continue;
        if (!strstr(line, "--error-exitcode"))
            ADD(&command, "--error-exitcode", "1");
        if (!strstr(line, "--padding"))
            ADD(&command, "--padding", "4096");
    }
    return command;
}

bool replayer_run_under(ReplayJob job, StrList tool, OutputMode mode, const char *scratch,
                        ProcessResult *process)
{
    job.mode = REPLAY_ONCE;
    EACH (launch, job.launches)
        launch->has_exact_sizes = strstr(list_join(tool, " "), "sanitizer");
    return start(&job, with_sanitizer_defaults(tool), mode, scratch, process) &&
           (process->status || file_lines(job.results).count == job.launches.count ||
            fail("%s has not run the saved launch", tool.items[0]) ||
            hint("--with takes a tool that runs the command which follows its options"));
}

static void add_result(Results *results, const ReplayLaunch *launch, cJSON *result)
{
    const Outcome outcome = result_outcome(result);
    if (!launch->is_jittered) {
        PUSH(results, result);
    } else if ((outcome == OUTCOME_RACE || outcome == OUTCOME_DIFFERS) &&
               outcome_passes(result_outcome(LAST(*results)))) {
        // With delays, it may go wrong in the same way each time.
        result_worsen(result, OUTCOME_RACE, NULL);
        json_set_string(result, "reason", "it shows once the warps are delayed at random");
        LAST(*results) = result;
    }
}

bool replayer_run(ReplayJob job, const char *scratch, Results *results)
{
    // After a crash or a hang, a new process takes the rest.
    while (job.launches.count) {
        ProcessResult process;
        if (!start(&job, (StrList){0}, OUTPUT_INHERIT, scratch, &process))
            return false;
        const StrList lines = file_lines(job.results);
        if (process.status == EXIT_FAILURE)
            return fail_quietly();
        if (process.status || !lines.count || lines.count > job.launches.count)
            return fail("the process that replays the launches %s", process_ending(process.status)) ||
                   hint("it needs up to three times the launch's memory on the host");
        for (size_t i = 0; i < lines.count; i++)
            add_result(results, &job.launches.items[i], cJSON_Parse(lines.items[i]));
        job.launches.items += lines.count;
        job.launches.count -= lines.count;
    }
    return true;
}
