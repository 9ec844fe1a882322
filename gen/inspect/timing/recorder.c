#include "inspect/timing/recorder.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/subprocess.h"
#include "base/template.h"
#include "inspect/timing/helper.h"
#include "model/toolchain/archs.h"
#include "workspace/tools.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

bool recorder_prepare(const Toolchain *toolchain, Recorder *recorder)
{
    *recorder = (Recorder){.toolchain = *toolchain};
    const Cupti *cupti = &recorder->cupti;
    if (!cupti_find(toolchain, &recorder->cupti))
        return false;
    // It stays loaded, since it has a thread and an exit handler.
    Helper helper = {"recorder", template_recorder,
                     LIST("-pthread", "-Wl,-z,nodelete", str_concat("-DKERNEL_RECORD=", cupti->kernel_record),
                          str_concat("-I", cupti->include_folder)),
                     LIST(cupti->library, path_join(cupti->include_folder, "cupti_activity.h"))};
    EACH (folder, toolchain->include_folders)
        ADD(&helper.flags, str_concat("-I", *folder));
    return helper_build(toolchain, &helper, &recorder->library) ||
           hint("check that the CUPTI in %s belongs to CUDA %s", cupti->include_folder, toolchain->version);
}

static bool make_launch_file(const char **made)
{
    const char *pattern =
        path_join(path_real(str_or(environment_get("TMPDIR"), "/tmp")), "cuninja-launches-XXXXXX");
    char *path = str_copy(pattern, strlen(pattern));
    const int file = mkstemp(path);
    if (file < 0)
        return fail_system("cannot make a file in %s", path_folder(pattern));
    close(file);
    *made = path;
    return true;
}

static bool check_command(StrList command)
{
    if (environment_get(INJECTION_VARIABLE))
        return fail("another profiler is at work: " INJECTION_VARIABLE " names %s",
                    environment_get(INJECTION_VARIABLE)) ||
               hint("CUDA takes one at a time; run `cuninja time` outside it, or unset the variable");
    const char *name = command.items[0];
    if (program_on_path(name))
        return true;
    if (strchr(name, '/') && file_exists(name))
        return fail("%s is no program that you may run", name);
    fail("cannot find the program %s", name);
    if (strchr(name, '='))
        return hint("set variables before `cuninja time`, or with `env`");
    if (file_exists(name))
        return hint("write ./%s for the one in this folder", name);
    return false;
}

// The terminal sends Ctrl-C to the command too, and its launches so far are still worth showing. Returns the
// signal of which this process must die, or 0.
static int wait_for_command(SubprocessSet *set, const Subprocess *command, TimedRun *run)
{
    while (command->is_running) {
        const int number = subprocesses_wait(set, NO_DESCRIPTOR, NO_TIMEOUT).signal;
        if (number == SIGINT && !run->was_interrupted) {
            run->was_interrupted = true;
        } else if (number) {
            subprocesses_end(set, command, number);
            return number;
        }
    }
    return 0;
}

static bool run_recorded(ProcessSpec spec, OutputMode mode, TimedRun *run, Bytes *launches)
{
    SubprocessSet set;
    const char *path = NULL;
    if (!process_redirect(&spec, mode) || !subprocesses_open(&set, HEED_UNLESS_IGNORED))
        return false;
    const Subprocess *command = NULL;
    if (make_launch_file(&path)) {
        ADD(&spec.settings, str_concat("CUNINJA_LAUNCHES=", path));
        command = subprocesses_start(&set, (SubprocessSpec){process_become, &spec, .orphan_signal = SIGKILL});
    }
    const int fatal_signal = command ? wait_for_command(&set, command, run) : 0;
    run->process = process_output(&spec, mode, command ? command->status : 1);
    const bool ok = command && file_load(path, launches);
    if (path)
        unlink(path);
    if (fatal_signal)
        signals_die_of(fatal_signal);
    subprocesses_close(&set);
    return ok;
}

bool recorder_run(const Recorder *recorder, StrList command, StrList environment, OutputMode mode,
                  TimedRun *run)
{
    *run = (TimedRun){.command = command};
    if (!check_command(command))
        return false;
    StrList settings = LIST(str_concat(INJECTION_VARIABLE "=", recorder->library),
                            str_concat("CUNINJA_LIBCUPTI=", recorder->cupti.library));
    list_extend(&settings, environment);
    Bytes text;
    if (!run_recorded((ProcessSpec){command, .settings = settings}, mode, run, &text))
        return false;
    run->recording = recording_parse(text);
    if (!run->recording.launches.count && !run->recording.modules.count)
        run->lacks_gpu = !archs_of_gpus(&recorder->toolchain);
    return true;
}

bool timed_run_check_status(const TimedRun *run)
{
    if (run->was_interrupted)
        return fail("%s was interrupted", run->command.items[0]);
    return !run->process.status || fail("%s %s", run->command.items[0], process_ending(run->process.status));
}

bool timed_run_rules_out_others(const TimedRun *run)
{
    return run->recording.refusals.count || run->lacks_gpu;
}

static bool explain_refusal(const Recording *recording)
{
    const char *reasons = list_join(recording->refusals, "; ");
    fail("CUPTI refuses to time the kernels: %s", reasons);
    if (strstr(reasons, "MULTIPLE_SUBSCRIBERS"))
        return hint("it serves one profiler at a time: leave out Nsight, cuda-gdb, or the program's own");
    if (strstr(reasons, "PRIVILEGES"))
        return hint("the driver lets only administrators profile: see NVreg_RestrictProfilingToAdminUsers");
    if (recording->libraries.count)
        hint("%s may be too new for the driver, or too old for the GPU; `nvidia-smi` shows the driver's CUDA "
             "version",
             recording->libraries.items[0]);
    return hint(CUPTI_VARIABLE " names the folder of another CUPTI");
}

static bool explain_no_launch(const TimedRun *run)
{
    const Recording *recording = &run->recording;
    const char *name = run->command.items[0];
    const char *ending =
        run->process.status ? str_format("; it %s", process_ending(run->process.status)) : "";
    if (run->lacks_gpu)
        return fail("there is no GPU to time %s on%s", name, ending) ||
               hint("check `nvidia-smi` and CUDA_VISIBLE_DEVICES; `cuninja report` and `cuninja sass` need "
                    "no GPU");
    if (recording->refusals.count)
        return explain_refusal(recording);
    if (run->process.status)
        return fail("%s %s, before any kernel was timed", name, process_ending(run->process.status));
    if (recording->untimed || recording->dropped)
        return fail("none of the launches of %s was timed", name);
    if (!recording->started)
        return fail("%s launched no kernel: it did not start CUDA", name) ||
               hint("a program that starts others must hand its environment on to them");
    fail("%s started CUDA, but launched no kernel", name);
    return hint("a launch that fails is not timed: check cudaGetLastError(), and that the code is built for "
                "this GPU");
}

bool timed_run_check_launches(const TimedRun *run)
{
    const Recording *recording = &run->recording;
    // A process that is killed may leave a torn record; such a run fails in any case.
    if (recording->dropped && !run->process.status && !run->was_interrupted)
        return fail("the records of %zu launches were dropped, so counts and shares would be too low",
                    recording->dropped) ||
               hint("check that $TMPDIR has room, or time a shorter run");
    if (recording->untimed)
        warn("launches without a time are left out (%zu): they failed, or the program did not wait for them",
             recording->untimed);
    if (recording->ended < recording->started && !run->process.status)
        warn("a process left without its exit handlers, or still runs, so its last launches may be missing");
    if (!recording->launches.count)
        return explain_no_launch(run);
    return !recording->refusals.count || explain_refusal(recording);
}

bool tools_find_recorder(const Query *query, StrList defines, Recorder *recorder)
{
    const char *cache = timing_cache_folder();
    BuildFolder folder;
    Toolchain toolchain;
    return cache && tools_find(query, defines, cache, &folder, &toolchain) &&
           recorder_prepare(&toolchain, recorder);
}
