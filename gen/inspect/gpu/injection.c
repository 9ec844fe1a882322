#include "inspect/gpu/injection.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/program.h"
#include "base/subprocess.h"
#include "inspect/gpu/input.h"

#include <string.h>
#include <unistd.h>

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"

static bool check_command(const ProcessSpec *spec)
{
    FOLDER_VISIT(visit, str_or(spec->folder, "."));
    if (!visit.is_inside)
        return false;
    if (environment_get(INJECTION_VARIABLE))
        return fail("another profiler is at work: " INJECTION_VARIABLE " names %s",
                    environment_get(INJECTION_VARIABLE)) ||
               hint("CUDA takes one at a time; run cuninja outside it, or unset the variable");
    const char *name = spec->argv.items[0];
    if (program_on_path(name))
        return true;
    if (strchr(name, '/') && file_exists(name))
        return fail("%s is no program that you may run", name);
    fail("cannot find the program %s", name);
    if (strchr(name, '='))
        return hint("set variables before `cuninja`, or with `env`");
    if (file_exists(name))
        return hint("write ./%s for the one in this folder", name);
    return false;
}

// Returns the signal of which this process must die, or 0.
static int wait_for_command(SubprocessSet *set, const Subprocess *command, bool *was_interrupted)
{
    while (command->is_running) {
        const int number = subprocesses_wait(set, NO_DESCRIPTOR, NO_TIMEOUT).signal;
        if (number == SIGINT && !*was_interrupted) {
            *was_interrupted = true;
        } else if (number) {
            subprocesses_end(set, command, number);
            return number;
        }
    }
    return 0;
}

typedef struct {
    ProcessSpec *program;
    int input;
} Start;

static int start_command(void *context)
{
    const Start *start = context;
    if (start->input == STDIN_FILENO || dup2(start->input, STDIN_FILENO) >= 0)
        return process_become(start->program);
    fail_system("cannot give %s its input", start->program->argv.items[0]);
    return CANNOT_RUN_STATUS;
}

static bool run_with_input(Injection injection, int input, ProcessResult *result, bool *was_interrupted)
{
    ProcessSpec *spec = &injection.program;
    SubprocessSet set;
    if (!check_command(spec) || !process_redirect(spec, injection.output) ||
        !subprocesses_open(&set, HEED_UNLESS_IGNORED))
        return false;
    spec->settings = list_copy(spec->settings);
    ADD(&spec->settings, str_concat(INJECTION_VARIABLE "=", injection.library));
    const Subprocess *command = subprocesses_start(
        &set, (SubprocessSpec){start_command, &(Start){spec, input}, .orphan_signal = SIGKILL});
    const int fatal_signal = command ? wait_for_command(&set, command, was_interrupted) : 0;
    *result = process_output(spec, injection.output, command ? command->status : 1);
    if (fatal_signal) {
        folder_remove(injection.scratch);
        signals_die_of(fatal_signal);
    }
    subprocesses_close(&set);
    return command;
}

bool injection_run(Injection injection, ProcessResult *result, bool *was_interrupted)
{
    RunInput input;
    *was_interrupted = false;
    if (!run_input_open(&input))
        return false;
    const bool ok = run_with_input(injection, input.descriptor, result, was_interrupted);
    run_input_close(&input);
    return ok;
}
