#include "folder/backend.h"

#include "base/diag.h"
#include "base/file.h"
#include "graph/manifest.h"
#include "toolchain/names.h"

#include <sched.h>
#include <string.h>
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

// The outputs of the steps that run whenever `ptx` is new to them.
static StrList first_readers(const Unit *unit, const ArchFile *ptx)
{
    const char *base = beside_ptx(ptx->path, "");
    const char *same_number = beside_ptx(base, str_format(".sm%s.cubin", strchr(ptx->arch, '_')));
    StrList readers = {0};
    EACH (cubin, unit->cubins)
        if (str_equal(cubin->path, same_number) || str_starts(cubin->path, str_concat(base, ".")))
            ADD(&readers, cubin->path);
    return readers.count ? readers : LIST(beside_ptx(base, ".fatbin"), unit->output);
}

// A file that was moved or copied into place can be older than what was made from its forerunner.
static void touch_files_put_back(const Layout *layout)
{
    const Units units = manifest_read(layout, NULL);
    EACH (unit, units) {
        EACH (ptx, unit->ptx) {
            const char *pin = unit_pin_path(unit, ptx->arch);
            const bool pin_is_later = file_info(pin).changed > file_info(ptx->path).changed;
            const StrList readers = first_readers(unit, ptx);
            EACH (reader, readers) {
                const int64_t time = last_run(layout, *reader);
                if (is_put_back(ptx->path, time) || (pin_is_later && is_put_back(pin, time)))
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
