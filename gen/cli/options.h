// What a command line says, and the commands that act on it.
#pragma once

#include "run/folder/backend.h"
#include "run/folder/generate.h"

#define DEFAULT_DESCRIPTION "cuninja.json"
#define DEFAULT_BUILD "build"

typedef struct {
    bool is_given;
    size_t value;
} OptionNumber;

typedef struct {
    const char *file, *build;             // NULL where not given
    const char *found_file, *found_build; // what stands for them in a sub-folder; else NULL
    StrList defines, undefines;
    const char *backend;
    OptionNumber jobs, runs, max_registers;
    const char *target, *arch, *variant;
    const char *kernel, *new_name, *from;
    const char *filter;
    const char *against, *prefix, *destdir;
    bool verbose, keep_going, diff, json, check, no_spills, regenerate, audit, help;
    bool changes_files; // the command does, so it must be told which
    StrList operands;
    StrList command; // the words after "--", for watch, time and run
    const char *run; // these two are watch's
    bool stop;
    const char *wrapper; // the folder of the nvcc wrapper's that has been chosen; NULL for a description's
    bool is_quiet;       // the folder is only being looked at
} Options;

typedef bool Command(const Options *options);

Command command_gen, command_build, command_init, command_report, command_import, command_exec,
    command_doctor, command_schema;
Command command_watch, command_run, command_test, command_install, command_clean, command_time, command_sass;
Command command_ptx_path, command_ptx_status, command_ptx_diff, command_ptx_show, command_ptx_edit;
Command command_ptx_pin, command_ptx_unpin, command_ptx_reset, command_ptx_keep, command_ptx_merge;
// Takes a whole command line, since it holds those of other programs.
bool command_step(StrList arguments);

// Both are given from the folder in which the command was given.
const char *options_description(const Options *options);
const char *options_build(const Options *options);

GenRequest options_gen_request(const Options *options);
BackendRun options_backend_run(const Options *options, StrList targets);
// Whether "compute_90" or "sm_90" is what --arch asks for.
bool arch_is_wanted(const Options *options, const char *arch);
