// What a tool reads without reporting it: from its arguments, and from the text of its sources.
#pragma once

#include "base/layout.h"
#include "rules/fresh/record.h"

// The variables of the environment that compilers and linkers act on.
#define COMPILER_VARIABLES                                                                                   \
    "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH SOURCE_DATE_EPOCH GCC_EXEC_PREFIX COMPILER_PATH "               \
    "CCC_OVERRIDE_OPTIONS"
#define LINKER_VARIABLES "LIBRARY_PATH LD_RUN_PATH GCC_EXEC_PREFIX COMPILER_PATH CCC_OVERRIDE_OPTIONS"

typedef struct {
    StrList files; // each argument that names one, also inside response and options files
    StrList header_folders, library_folders;
    StrList libraries;      // the file names that -l can stand for
    StrList forced_headers; // as -include spells them
    StrList probes;         // the values of -D that could be operands of __has_include
    bool uses_profile;
    bool targets_this_processor;
    bool never_skip; // the tool reads or writes files that cannot be known
} ArgumentReads;

ArgumentReads reads_of_arguments(StrList argv);

typedef struct {
    StrList includes;    // the operands of #include
    StrList probes;      // the operands of __has_include, or all that could be
    bool embeds_files;   // it seems to use the assembler's .incbin or .include
    StrList likely_data; // the files that those lines name
} SourceReads;

// Leaves out installed files.
SourceReads reads_of_sources(StrList paths);
// Only what they embed, for files that file_map can take.
SourceReads embeds_of_intermediates(StrList paths);
// Adds the operands of __has_include that `text` spells out. Returns whether another comes from a macro.
bool find_probes(const char *text, StrList *probes);
// Adds the operands of #include. It is quick enough for every header, and may find too much.
void find_includes(const char *text, StrList *names);
// The operands of the source's own #include lines.
StrList includes_of_source(const char *path);
// The operands of .include and .incbin, if the file is assembly.
StrList includes_of_assembly(const char *path);
// The operands of INCLUDE, if the file is a linker script.
StrList includes_of_linker_script(const char *path);
// Stands for what -march=native finds.
const char *processor_description(void);

// climbing.c.
bool name_climbs(const char *name);
// Whether the compiler goes on to the include folders with such a name, so that it counts as a probe.
bool climbs_past_includer(const char *includer, const char *name);
// Where `probes` lead, from `folders` and from those of `headers`.
StrList folders_climbed_to(const Layout *layout, StrList probes, StrList folders, StrList headers);

// installed_probes.c. Those operands for the record's installed headers, whose signatures must be settled.
StrList probes_of_installed(const Layout *layout, const Record *record);

// header_links.c. The paths in `folders` that lead through a link to one of `headers`. `spellings`
// are the operands of #include, as far as they are known.
StrList header_links(const Layout *layout, StrList headers, StrList folders, StrList spellings);
