#include "run/folder/backend.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/program.h"
#include "rules/fresh/audit.h"
#include "run/folder/relay.h"

#include <stdlib.h>
#include <unistd.h>

// Gen's rule would audit too, but with a line of its own, and after reading all the rules.
static bool audit_first(const Layout *layout, BackendRun run, StrList *argv)
{
    AuditResult result;
    if (!file_exists(layout_in_state(layout, AUDITED_RULES)))
        return true;
    if (!audit(layout, false, &result))
        return false;
    const bool is_idle = result.is_settled && !run.targets.count;
    ADD(argv, "-f", is_idle ? STATE_FOLDER "/" IDLE_RULES : STATE_FOLDER "/" AUDITED_RULES);
    return true;
}

static StrList command_line(const BuildFolder *folder, StrList argv, BackendRun run)
{
    const Backend *backend = folder->backend;
    if (!run.jobs && backend->nesting_variable && !environment_get(backend->nesting_variable))
        run.jobs = str_format("%zu", processor_count());
    ADD(&argv, backend->quiet);
    if (run.verbose)
        ADD(&argv, backend->verbose);
    if (run.keep_going)
        ADD(&argv, backend->keep_going);
    if (str_equal(run.jobs, "0"))
        ADD(&argv, backend->unlimited_jobs);
    else if (run.jobs)
        ADD(&argv, str_concat("-j", run.jobs));
    if (run.targets.count)
        ADD(&argv, "--");
    list_extend(&argv, run.targets);
    return argv;
}

int backend_lock(const Layout *layout)
{
    return file_lock(layout_in_state(layout, "steps/build.lock"));
}

static ProcessResult start(const BuildFolder *folder, const char *program, BackendRun run)
{
    StrList argv = LIST(program, "-C", folder->layout.build_from_root);
    if (!folder->backend->audits_when_read && !audit_first(&folder->layout, run, &argv))
        return (ProcessResult){1, ""};
    argv = command_line(folder, argv, run);
    if (folder->backend->has_status_line && !run.verbose)
        return relay_run(argv, run.output);
    return process_run(argv, NULL, run.output);
}

bool backend_run(const BuildFolder *folder, BackendRun run)
{
    const char *program = backend_program(folder->backend);
    if (!program)
        return fail("cannot find %s on PATH", folder->backend->name) ||
               hint("install it (Debian: %s), or choose the other with --backend",
                    folder->backend->debian_package);
    if (run.verbose && !environment_set("CUNINJA_VERBOSE", "1"))
        return false;
    const int lock = backend_lock(&folder->layout);
    if (lock < 0)
        return false;
    setenv(START_VARIABLE, folder->layout.start, true);
    // PWD tells the audit which project is meant, if several share the folder.
    const char *own_folder = str_or(environment_get("PWD"), folder->layout.start);
    setenv("PWD", folder->layout.root, true);
    const ProcessResult result = start(folder, program, run);
    setenv("PWD", own_folder, true);
    close(lock);
    if (result.status && *result.output)
        return fail("the build failed:\n%s", result.output);
    return !result.status;
}
