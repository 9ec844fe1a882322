// The table of back ends: all that the rest of cuninja knows of Ninja and Make.
#pragma once

#include "rules/emit/emit.h"

typedef struct {
    const char *name; // also that of its program
    const char *other_program, *debian_package, *oldest_version;
    bool (*emit)(const EmitInput *input, Emitted *files);
    const char *rule_files; // in the build folder, between spaces
    const char *log;        // there too, or NULL. Two runs at once would spoil it

    // Its options. The first is always given, or NULL.
    const char *quiet, *verbose, *keep_going, *unlimited_jobs;
    const char *verbose_variable; // is 1 in the steps of a verbose run; or NULL
    const char *nesting_variable; // unless this is set, it runs one job at a time; NULL if it is never serial

    bool has_status_line;    // which shows whole commands when they fail
    bool is_includable;      // a user's own rules may include its rules, and use their variables
    bool audits_when_read;   // without the steps' variables. Else gen's rule audits, or `cuninja build`
    bool stamps_are_targets; // else they are inputs, of which only the absence counts
} Backend;

enum { BACKEND_COUNT = 2 };

extern const Backend backends[BACKEND_COUNT];

// The default for an unknown name, and for NULL.
const Backend *backend_named(const char *name);
// NULL if it is not installed.
const char *backend_program(const Backend *backend);
