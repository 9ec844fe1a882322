// What a command line says, and the commands that act on it.
#pragma once

#include "run/folder/backend.h"
#include "workspace/query.h"

typedef struct {
    bool is_given;
    size_t value;
} OptionNumber;

typedef struct {
    bool is_given;
    double value;
} OptionReal;

typedef struct {
    Query query;
    StrList defines, undefines;
    const char *backend;
    OptionNumber jobs, runs, max_registers;
    OptionReal rtol, atol, min_speedup;
    const char *new_name, *from, *why;
    const char *filter;
    const char *against, *prefix, *destdir, *libdir;
    bool no_absolute_rpath;
    bool verbose, keep_going, diff, json, check, no_spills, regenerate, audit, help;
    bool markdown, exit_code, registers, with_source, once;
    const char *output;
    const char *junit; // these two are test's
    bool list;
    OptionNumber launch, launches, shapes, timeout;
    StrList types;
    const char *with;
    StrList operands;
    StrList command; // the words after "--", for watch, time and run
    const char *run; // these two are watch's
    bool stop;
} Options;

typedef bool Command(const Options *options);

Command command_gen, command_build, command_init, command_report, command_import, command_exec,
    command_doctor, command_schema;
Command command_watch, command_run, command_test, command_install, command_clean, command_time, command_sass;
Command command_diff, command_view;
Command command_verify, command_capture, command_replay;
Command command_ptx_path, command_ptx_status, command_ptx_diff, command_ptx_show, command_ptx_edit;
Command command_ptx_pin, command_ptx_unpin, command_ptx_reset, command_ptx_keep, command_ptx_merge;
// Takes a whole command line, since it holds those of other programs.
bool command_step(StrList arguments);

GenRequest options_gen_request(const Options *options);
BackendRun options_backend_run(const Options *options, StrList targets);
// NULL if it is not given.
const double *option_real(const OptionReal *option);
