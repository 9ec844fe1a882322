#include "inspect/doctor.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "inspect/timing/recorder.h"
#include "model/project/condition.h"
#include "model/toolchain/archs.h"
#include "model/toolchain/libraries.h"
#include "model/toolchain/nvcc_syntax.h"
#include "model/toolchain/toolkit_layout.h"
#include "workspace/tools.h"

#include <string.h>

typedef struct {
    Findings findings;
    const char *scratch;
} Doctor;

static void add(Doctor *doctor, const char *subject, const char *text)
{
    PUSH(&doctor->findings, {subject, FINDING_FINE, text});
}

// Takes the recorded error.
static void add_error(Doctor *doctor, const char *subject, bool is_problem)
{
    PUSH(&doctor->findings, {subject, is_problem ? FINDING_PROBLEM : FINDING_MISSING,
                             str_trim(str_replace(error_text(), "cuninja: error: ", ""))});
}

static void add_program(Doctor *doctor, const char *subject, const char *found, const char *advice)
{
    PUSH(&doctor->findings, {subject, found ? FINDING_FINE : FINDING_MISSING, str_or(found, advice)});
}

static const char *version_line(const char *program)
{
    const char *output = process_run(LIST(program, "--version"), NULL, OUTPUT_CAPTURE_BOTH).output;
    return str_copy(output, strcspn(output, "\n"));
}

static void check_backend(Doctor *doctor, const Backend *backend, bool needed)
{
    const char *name = backend->name;
    const char *oldest = backend->oldest_version;
    const char *program = backend_program(backend);
    if (program) {
        const char *line = version_line(program);
        bool recent = false;
        if (version_in_range(line + strcspn(line, "0123456789"), str_concat(">=", oldest), &recent) &&
            recent) {
            add(doctor, name, str_format("%s (%s)", program, line));
            return;
        }
        fail("%s is %s", program, line);
    } else {
        fail("no %s on PATH", name);
    }
    hint("install %s %s or later (Debian: %s)", name, oldest, backend->debian_package);
    add_error(doctor, name, needed);
}

static void check_compile(Doctor *doctor, Toolchain *toolchain)
{
    const Recipe *recipe = NULL;
    if (recipe_get(&toolchain->planner, &(Request){.product = PRODUCT_OBJECT}, &recipe) && !recipe->unknown) {
        add(doctor, "nvcc's plan", "known: PTX can be edited");
    } else {
        if (recipe)
            fail("a step is unknown (%s), so plain nvcc compiles each file and PTX cannot be edited",
                 recipe->unknown);
        add_error(doctor, "nvcc's plan", !recipe);
    }
    const char *source = path_join(doctor->scratch, "probe.cu");
    StrList flags = LIST(source, "-o", path_join(doctor->scratch, "probe"));
    list_extend(&flags, toolkit_unnamed_folder_flags(toolchain));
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
        add(doctor, "test build", "the toolkit and the host compiler work together");
        return;
    }
    enum { MOST_LINES = 4 };
    StrList lines = list_split(result.output, "\n");
    if (lines.count > MOST_LINES)
        lines.count = MOST_LINES;
    fail("nvcc cannot build a small program:\n%s", list_join(lines, "\n"));
    toolkit_hint_failure(toolchain, result.output);
    add_error(doctor, "test build", true);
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
        add(doctor, "CUPTI", recorder.cupti.library);
    else
        add_error(doctor, "CUPTI", false);
}

static void check_toolchain(Doctor *doctor, Toolchain *toolchain)
{
    const char *const *programs = toolchain->programs;
    add(doctor, "toolkit", str_format("%s (CUDA %s)", programs[PROGRAM_NVCC], toolchain->version));
    add(doctor, "host compiler",
        str_format("%s (%s)", compiler_text(toolchain, PROGRAM_CXX), version_line(programs[PROGRAM_CXX])));
    add_program(doctor, "C compiler", compiler_text(toolchain, PROGRAM_CC),
                "C sources need one; install gcc");
    add(doctor, "architectures", list_join(archs_offered(toolchain), " "));
    check_compile(doctor, toolchain);
    add(doctor, "GPU", str_or(archs_of_gpus(toolchain), "none; only \"native\" needs one"));
    if (lto_check_library(toolchain->nvvm_folder))
        add(doctor, "device LTO", "available");
    else
        add_error(doctor, "device LTO", false);
    add_program(doctor, "nvdisasm", toolkit_program(toolchain->bin_path, "nvdisasm"),
                "`cuninja sass` needs it; install the package cuda-nvdisasm");
    check_cupti(doctor, toolchain);
}

bool doctor_examine(const Query *query, StrList defines, Findings *findings)
{
    Doctor doctor = {.scratch = folder_make_temporary()};
    if (!doctor.scratch)
        return false;
    BuildFolder folder = {.backend = backend_named(NULL)};
    Toolchain toolchain;
    add(&doctor, "cuninja", CUNINJA_VERSION);
    if (tools_find(query, defines, doctor.scratch, &folder, &toolchain))
        check_toolchain(&doctor, &toolchain);
    else
        add_error(&doctor, "toolchain", true);
    for (const Backend *backend = backends; backend < backends + BACKEND_COUNT; backend++)
        check_backend(&doctor, backend, backend == folder.backend);
    folder_remove(doctor.scratch);
    *findings = doctor.findings;
    return true;
}
