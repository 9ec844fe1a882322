// The flags of gcc, clang, the assembler and the linker, and the few of NVIDIA's tools that stand among them.
// All that cuninja knows of such a flag is its row in host_flags.c. A flag with no row is passed on as it is,
// and each file that it names counts as an input.
#pragma once

#include "base/list.h"

// What a flag is for, and so what its value means.
typedef enum {
    HOST_OTHER,
    HOST_INPUT, // a word that is no flag
    HOST_OUTPUT,
    HOST_LANGUAGE,
    HOST_STD,
    HOST_COMPILE,
    HOST_SHARED,
    HOST_OTHER_MODE,
    HOST_DEFINE,
    HOST_UNDEFINE,
    HOST_FORCED_HEADER,
    HOST_INCLUDE,
    HOST_QUOTE_INCLUDE,
    HOST_SYSTEM_INCLUDE,
    HOST_LATE_INCLUDE, // a system folder that is searched last
    HOST_LIBRARY_FOLDER,
    HOST_LIBRARY,
    HOST_PROFILE,
    HOST_FILE,     // any other that is read
    HOST_FOLDER,   // any other
    HOST_NO_INPUT, // its value is written, or is no file at all
    HOST_DEPS,     // asks for a depfile
    HOST_DEPFILE,
    HOST_DEP_OPTION,
    HOST_RESPONSE_FILE,
    HOST_OPTIONS_FILE, // a response file in NVIDIA's syntax
    HOST_FORWARD,      // hands its value to another tool
    HOST_FORWARD_LIST, // the same, split at commas
    HOST_ROLE_COUNT,
} HostRole;

typedef enum {
    HOST_UNKNOWN_INPUTS = 1 << 0,  // the tool reads files that cannot be known, so it is never skipped
    HOST_UNKNOWN_OUTPUTS = 1 << 1, // it writes files whose names only it knows
    HOST_DUMPS = 1 << 2,           // their names hold the source's extension, as k.cpp.005t.original does
    HOST_COUNTERS = 1 << 3,        // the object holds the name of a profile, which follows the output's
    HOST_PLACES = 1 << 4,          // lines or columns get into the output
    HOST_NATIVE = 1 << 5,          // the code is for this machine's processor
    HOST_PICKS_TOOLS = 1 << 6,     // another assembler and linker, as for a cross build
    HOST_ONLY_LINKS = 1 << 7,
    HOST_ALSO_LINKS = 1 << 8,
} HostTrait;

typedef struct {
    HostRole role;
    unsigned traits;       // of HostTrait
    const char *name;      // the flag without its value
    const char *value;     // "" if it has none; the word itself for an input
    bool awaits_value;     // its value is the next word
    const char *side_file; // the extension of a file that it has written beside the output, or NULL
    StrList words;         // as written; host_flag leaves this empty
} HostFlag;

typedef VEC(HostFlag) HostFlags;

// One word by itself.
HostFlag host_flag(const char *word);
HostFlags host_flags_parse(StrList words);
// Whether some word has one of these traits. A value counts too, since it may be another tool's flag.
bool host_flags_have(StrList words, unsigned traits);
bool host_role_is_header_folder(HostRole role);
