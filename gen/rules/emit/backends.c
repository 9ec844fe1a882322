#include "rules/emit/backends.h"

#include "base/program.h"

const Backend backends[BACKEND_COUNT] = {
    {.name = "ninja",
     .other_program = "ninja-build",
     .debian_package = "ninja-build",
     .oldest_version = "1.10",
     .emit = emit_ninja,
     .rule_files = "build.ninja",
     .log = ".ninja_log",
     .verbose = "-v",
     .keep_going = "-k0",
     .unlimited_jobs = "-j0",
     .has_status_line = true},
    {.name = "make",
     .other_program = "gmake",
     .debian_package = "make",
     .oldest_version = "4.3",
     .emit = emit_make,
     .rule_files = "Makefile cuninja.mk",
     .quiet = "--no-print-directory",
     .verbose = "V=1",
     .keep_going = "-k",
     .unlimited_jobs = "-j",
     .verbose_variable = "V",
     .nesting_variable = "MAKELEVEL",
     .is_includable = true,
     .audits_when_read = true,
     .stamps_are_targets = true},
};

const Backend *backend_named(const char *name)
{
    for (size_t i = 0; i < BACKEND_COUNT; i++)
        if (str_equal(backends[i].name, name))
            return &backends[i];
    return &backends[0];
}

const char *backend_program(const Backend *backend)
{
    const char *found = program_on_path(backend->name);
    return found ? found : program_on_path(backend->other_program);
}
