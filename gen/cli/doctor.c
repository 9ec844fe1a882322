#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "cli/options.h"
#include "inspect/timing/recorder.h"
#include "model/project/condition.h"
#include "model/toolchain/archs.h"
#include "model/toolchain/libraries.h"
#include "model/toolchain/nvcc_syntax.h"
#include "run/folder/backend.h"
#include "run/folder/build_folder.h"
#include "workspace/tools.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    size_t problems;
    const char *scratch;
} Doctor;

static void show(const char *subject, const char *finding)
{
    printf("%-14s %s\n", subject, finding);
}

static void show_found(const char *subject, const char *found, const char *otherwise)
{
    show(subject, found ? found : otherwise);
}

// Shows the recorded error. Only what stops every build counts as a problem.
static void show_error(Doctor *doctor, const char *subject, bool is_problem)
{
    const char *text = str_trim(str_replace(error_text(), "cuninja: error: ", ""));
    if (is_problem)
        doctor->problems++;
    show(subject,
         str_concat(is_problem ? "PROBLEM: " : "missing: ", str_replace(text, "\n", "\n               ")));
}

static const char *version_line(const char *program)
{
    const char *output = process_run(LIST(program, "--version"), NULL, OUTPUT_CAPTURE_BOTH).output;
    return str_copy(output, strcspn(output, "\n"));
}

static void check_backend(Doctor *doctor, Backend backend, const char *oldest, bool needed)
{
    const char *name = backend_name(backend);
    const char *program = backend_program(backend);
    if (program) {
        const char *line = version_line(program);
        bool recent = false;
        if (version_in_range(line + strcspn(line, "0123456789"), str_concat(">=", oldest), &recent) &&
            recent) {
            show(name, str_format("%s (%s)", program, line));
            return;
        }
        fail("%s is %s", program, line);
    } else {
        fail("no %s on PATH", name);
    }
    hint("install %s %s or later (Debian: %s)", name, oldest,
         backend == BACKEND_MAKE ? "make" : "ninja-build");
    show_error(doctor, name, needed);
}

static void check_compile(Doctor *doctor, Toolchain *toolchain)
{
    const Recipe *recipe = NULL;
    if (recipe_get(&toolchain->planner, &(Request){.product = PRODUCT_OBJECT}, &recipe) && !recipe->unknown) {
        show("nvcc's plan", "known: PTX can be edited");
    } else {
        if (recipe)
            fail("a step is unknown (%s), so plain nvcc compiles each file and PTX cannot be edited",
                 recipe->unknown);
        show_error(doctor, "nvcc's plan", !recipe);
    }
    const char *source = path_join(doctor->scratch, "probe.cu");
    StrList flags = LIST(source, "-o", path_join(doctor->scratch, "probe"));
    const StrList host_flags = toolchain_host_flags(toolchain);
    EACH (flag, host_flags)
        ADD(&flags, "-Xcompiler", nvcc_value_escape(shell_quote(*flag)));
    const StrList command = planner_command(&toolchain->planner, flags);
    ProcessResult result = {.status = 1};
    if (file_write(source, bytes_of("__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n")))
        result = process_run(command, NULL, OUTPUT_CAPTURE_BOTH);
    else
        result.output = error_text();
    if (!result.status) {
        show("test build", "the toolkit and the host compiler work together");
        return;
    }
    enum { MOST_LINES = 4 };
    StrList lines = list_split(result.output, "\n");
    if (lines.count > MOST_LINES)
        lines.count = MOST_LINES;
    fail("nvcc cannot build a small program:\n%s", list_join(lines, "\n"));
    hint("choose a host compiler that CUDA %s supports, with CXX or -D tools.cxx=PATH, and check that the "
         "CUDA runtime is installed",
         toolchain->version);
    show_error(doctor, "test build", true);
}

// As the user named it, and not the script that stands for it.
static const char *compiler_text(const Toolchain *toolchain, Program program)
{
    const CompilerCommand *command = &toolchain->commands[program];
    if (!command->compiler)
        return toolchain->programs[program];
    StrList words = list_copy(command->launcher);
    ADD(&words, command->compiler);
    list_extend(&words, command->arguments);
    return list_join(words, " ");
}

static void check_cupti(Doctor *doctor, const Toolchain *toolchain)
{
    Recorder recorder;
    if (recorder_prepare(toolchain, &recorder))
        show("CUPTI", recorder.cupti.library);
    else
        show_error(doctor, "CUPTI", false);
}

static void check_toolchain(Doctor *doctor, Toolchain *toolchain)
{
    const char *const *programs = toolchain->programs;
    show("toolkit", str_format("%s (CUDA %s)", programs[PROGRAM_NVCC], toolchain->version));
    show("host compiler",
         str_format("%s (%s)", compiler_text(toolchain, PROGRAM_CXX), version_line(programs[PROGRAM_CXX])));
    show_found("C compiler", compiler_text(toolchain, PROGRAM_CC),
               "missing: C sources need one; install gcc");
    show("architectures", list_join(archs_offered(toolchain), " "));
    check_compile(doctor, toolchain);
    show_found("GPU", archs_of_gpus(toolchain), "none; only \"native\" needs one");
    if (lto_check_library(toolchain->nvvm_folder))
        show("device LTO", "available");
    else
        show_error(doctor, "device LTO", false);
    show_found("nvdisasm", toolkit_program(toolchain->bin_path, "nvdisasm"),
               "missing: `cuninja sass` needs it; install the package cuda-nvdisasm");
    check_cupti(doctor, toolchain);
}

bool command_doctor(const Options *options)
{
    Doctor doctor = {0, folder_make_temporary()};
    if (!doctor.scratch)
        return false;
    BuildFolder folder = {0};
    Toolchain toolchain;
    show("cuninja", CUNINJA_VERSION);
    if (tools_find(&options->query, options->defines, doctor.scratch, &folder, &toolchain))
        check_toolchain(&doctor, &toolchain);
    else
        show_error(&doctor, "toolchain", true);
    check_backend(&doctor, BACKEND_NINJA, "1.10", folder.backend == BACKEND_NINJA);
    check_backend(&doctor, BACKEND_MAKE, "4.3", folder.backend == BACKEND_MAKE);
    folder_remove(doctor.scratch);
    fflush(stdout);
    return !doctor.problems || fail("the lines marked PROBLEM would stop a build");
}
