#include "folder/backend.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/program.h"
#include "folder/put_back.h"

#include <sched.h>
#include <unistd.h>

const char *backend_program(Backend backend)
{
    const char *found = program_on_path(backend_name(backend));
    return found ? found : program_on_path(backend == BACKEND_MAKE ? "gmake" : "ninja-build");
}

static StrList command_line(const BuildFolder *folder, const char *program, BackendRun run)
{
    StrList argv = LIST(program, "-C", folder->layout.build_from_root);
    cpu_set_t processors;
    // Make runs one job at a time unless it is told otherwise, or is part of an outer Make.
    if (folder->backend == BACKEND_MAKE && !run.jobs && !environment_get("MAKELEVEL") &&
        sched_getaffinity(0, sizeof processors, &processors) == 0)
        run.jobs = str_format("%d", CPU_COUNT(&processors));
    if (folder->backend == BACKEND_MAKE)
        ADD(&argv, "--no-print-directory", run.verbose ? "V=1" : NULL);
    else
        ADD(&argv, run.verbose ? "-v" : NULL);
    if (run.jobs)
        ADD(&argv,
            str_concat("-j", folder->backend == BACKEND_MAKE && str_equal(run.jobs, "0") ? "" : run.jobs));
    ADD(&argv, run.targets.count ? "--" : NULL);
    list_extend(&argv, run.targets);
    return argv;
}

bool backend_run(const BuildFolder *folder, BackendRun run)
{
    const char *program = backend_program(folder->backend);
    if (!program)
        return fail("cannot find %s on PATH", backend_name(folder->backend)) ||
               hint("install it (Debian: make, ninja-build), or choose the other with --backend");
    const int lock = file_lock(layout_in_state(&folder->layout, "steps/build.lock"));
    if (lock < 0)
        return false;
    touch_files_put_back(&folder->layout);
    const ProcessResult result = process_run(command_line(folder, program, run), NULL, run.output);
    close(lock);
    return result.status == 0 || (*result.output ? fail("the build failed:\n%s", result.output) : false);
}
