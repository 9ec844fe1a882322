// The table of commands: which options each takes, and how it finds its project.
#pragma once

#include "cli/options.h"

#include <stdint.h>

// In the order of --help. command_line.c has the name and the type of each.
typedef enum {
    OPTION_FILE,
    OPTION_BUILD,
    OPTION_DEFINE,
    OPTION_UNDEFINE,
    OPTION_BACKEND,
    OPTION_JOBS,
    OPTION_KEEP_GOING,
    OPTION_VERBOSE,
    OPTION_TARGET,
    OPTION_ARCH,
    OPTION_VARIANT,
    OPTION_KERNEL,
    OPTION_TO,
    OPTION_FROM,
    OPTION_DIFF,
    OPTION_REGISTERS,
    OPTION_SOURCE,
    OPTION_AGAINST,
    OPTION_RUNS,
    OPTION_WHY,
    OPTION_RTOL,
    OPTION_ATOL,
    OPTION_TYPE,
    OPTION_LAUNCH,
    OPTION_LAUNCHES,
    OPTION_SHAPES,
    OPTION_ONCE,
    OPTION_TIMEOUT,
    OPTION_WITH,
    OPTION_MIN_SPEEDUP,
    OPTION_LIST,
    OPTION_JUNIT,
    OPTION_PREFIX,
    OPTION_DESTDIR,
    OPTION_LIBDIR,
    OPTION_NO_ABSOLUTE_RPATH,
    OPTION_CHECK,
    OPTION_CHECK_SPILLS,
    OPTION_EXIT_CODE,
    OPTION_MARKDOWN,
    OPTION_OUTPUT,
    OPTION_JSON,
    OPTION_FILTER,
    OPTION_MAX_REGISTERS,
    OPTION_NO_SPILLS,
    OPTION_RUN,
    OPTION_STOP,
    OPTION_REGENERATE,
    OPTION_AUDIT,
    OPTION_HELP,
    OPTION_COUNT
} OptionId;

typedef uint64_t OptionSet;
#define OPTION_BIT(id) ((OptionSet)1 << (id))

typedef enum {
    SELECTS_PTX = 1 << 0,                // it runs once for each build folder that has the chosen files
    CHANGES_FILES = 1 << 1,              // so it must be told which folder, if several fit
    PRINTS_PATHS = 1 << 2,               // of every folder that fits, and nothing else
    READS_BUILD = 1 << 3,                // which may be the nvcc wrapper's
    READS_BUILD_WITHOUT_TARGET = 1 << 4, // the same, unless a target is named
    STAYS_HERE = 1 << 5,                 // it looks for no description in the folders above
    RUNS_OWN_BUILD = 1 << 6,             // the words after "--" are a build, which stays here
} CommandTrait;

// Where the words of another program begin.
typedef enum { FOREIGN_NONE, FOREIGN_ARGUMENTS, FOREIGN_COMMAND, FOREIGN_FROM_FIRST_OPERAND } ForeignWords;

typedef struct {
    const char *name;
    Command *run;
    OptionSet options; // besides --help
    size_t fewest_operands, most_operands;
    const char *operands, *summary;
    unsigned traits; // CommandTrait
    ForeignWords foreign;
    bool (*check)(const Options *options); // of options that do not go together; may be NULL
} CommandInfo;

extern const CommandInfo commands[];
extern const size_t command_count;
