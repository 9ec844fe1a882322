#include "folder/backend.h"

#include "base/diag.h"
#include "base/file.h"
#include "graph/manifest.h"
#include "toolchain/names.h"

#include <sched.h>
#include <unistd.h>

const char *backend_program(Backend backend)
{
    const char *path = environment_get("PATH");
    const char *found = program_find(backend == BACKEND_MAKE ? "make" : "ninja", path);
    return found ? found : program_find(backend == BACKEND_MAKE ? "gmake" : "ninja-build", path);
}

// When the step that makes `output` last ran; the far future if it never has.
static int64_t last_run(const Layout *layout, const char *output)
{
    const FileInfo record = file_info(layout_record(layout, output, ".key"));
    return record.exists ? record.modified : INT64_MAX;
}

static bool is_put_back(const char *path, int64_t last_read)
{
    const FileInfo info = file_info(path);
    return info.changed > last_read && info.modified < info.changed;
}

// A file that was moved or copied into place can be older than what was made from its forerunner.
static void touch_files_put_back(const Layout *layout)
{
    const Units units = manifest_read(layout, NULL);
    EACH (unit, units) {
        EACH (ptx, unit->ptx) {
            StrList readers = LIST(beside_ptx(beside_ptx(ptx->path, ""), ".fatbin"), unit->output);
            EACH (cubin, unit->cubins)
                ADD(&readers, cubin->path);
            EACH (reader, readers) {
                const int64_t time = last_run(layout, *reader);
                if (is_put_back(ptx->path, time) || is_put_back(unit_pin_path(unit, ptx->arch), time))
                    file_touch(ptx->path);
            }
        }
    }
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
        return fail("cannot find %s on PATH", folder->backend == BACKEND_MAKE ? "make" : "ninja") ||
               hint("install it (Debian: make, ninja-build), or choose the other with --backend");
    const int lock = file_lock(layout_in_state(&folder->layout, "steps/build.lock"));
    if (lock < 0)
        return false;
    touch_files_put_back(&folder->layout);
    const ProcessResult result = process_run(command_line(folder, program, run), NULL, run.output);
    close(lock);
    return result.status == 0 || (*result.output ? fail("the build failed:\n%s", result.output) : false);
}
