#include "inspect/timing/recorder.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/template.h"
#include "inspect/gpu/helper.h"
#include "inspect/gpu/injection.h"
#include "model/toolchain/archs.h"
#include "workspace/tools.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

// NULL after an error.
static const char *make_launch_file(void)
{
    const char *pattern =
        path_join(path_real(str_or(environment_get("TMPDIR"), "/tmp")), "cuninja-launches-XXXXXX");
    char *path = str_copy(pattern, strlen(pattern));
    const int file = mkstemp(path);
    if (file < 0) {
        fail_system("cannot make a file in %s", path_folder(pattern));
        return NULL;
    }
    close(file);
    return path;
}

static bool run_keeping_output(Injection injection, OutputMode mode, TimedRun *run)
{
    const ProcessSpec *spec = &injection.program;
    if (!process_redirect(&injection.program, mode))
        return false;
    const bool ok = injection_run(injection, &run->process, &run->was_interrupted);
    const bool is_captured = mode == OUTPUT_CAPTURE_STDOUT || mode == OUTPUT_CAPTURE_BOTH;
    const off_t size = is_captured ? lseek(spec->output, 0, SEEK_END) : 0;
    const int status = run->process.status;
    run->process = process_output(spec, mode, status);
    run->output = (Bytes){run->process.output, size > 0 ? (size_t)size : 0};
    return ok && run->process.status == status;
}

bool recorder_run(const Recorder *recorder, StrList command, StrList environment, OutputMode mode,
                  TimedRun *run)
{
    *run = (TimedRun){.command = command};
    const char *path = make_launch_file();
    if (!path)
        return false;
    Injection injection = {
        {command, .settings = list_copy(environment)}, recorder->library, OUTPUT_INHERIT, path};
    ADD(&injection.program.settings, str_concat("CUNINJA_LIBCUPTI=", recorder->cupti.library),
        str_concat("CUNINJA_LAUNCHES=", path));
    Bytes text;
    const bool ok = run_keeping_output(injection, mode, run) && file_load(path, &text);
    unlink(path);
    if (!ok)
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
    return fail("CUPTI refuses to time the kernels: %s", reasons) ||
           cupti_hint(reasons, recording->libraries.count ? recording->libraries.items[0] : NULL);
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

static bool has_lost_end(const TimedRun *run)
{
    return run->recording.ended < run->recording.started;
}

bool timed_run_is_partial(const TimedRun *run)
{
    return run->recording.untimed || has_lost_end(run) || run->recording.launches_kernels ||
           run->recording.launches_graphs;
}

void timed_run_name_left_out(const TimedRun *run, StrList *left_out)
{
    const Recording *recording = &run->recording;
    StrList found = {0};
    if (recording->untimed)
        ADD(&found, str_format("launches without a time are left out (%zu): they or a later kernel failed, "
                               "or the program did "
                               "not wait for them",
                               recording->untimed));
    if (has_lost_end(run) && !run->process.status)
        ADD(&found,
            "a process left without its exit handlers, or still runs, so its last launches may be missing");
    if (recording->launches_kernels)
        ADD(&found, "any kernels that a kernel launches are left out, since CUPTI does not see them");
    if (recording->launches_graphs)
        ADD(&found, "any graphs that a kernel launches are left out, since CUPTI does not see them");
    EACH (sentence, found)
        if (!list_has(*left_out, *sentence)) {
            warn("%s", *sentence);
            ADD(left_out, *sentence);
        }
}

bool timed_run_check_launches(const TimedRun *run)
{
    const Recording *recording = &run->recording;
    // A process that is killed may leave a torn record; such a run fails in any case.
    if (recording->dropped && !run->process.status && !run->was_interrupted)
        return fail("the records of %zu launches were dropped, so counts and shares would be too low",
                    recording->dropped) ||
               hint("check that $TMPDIR has room, or time a shorter run");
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
