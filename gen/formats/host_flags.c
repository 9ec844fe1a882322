#include "formats/host_flags.h"

#include <fnmatch.h>
#include <string.h>

// The ways in which a value can follow a name.
enum {
    NO_VALUE = 0,
    NEXT = 1 << 0,   // -name value
    EQUALS = 1 << 1, // -name=value
    JOINED = 1 << 2, // -namevalue
    COMMA = 1 << 3,  // -name,value
    SHORT = NEXT | JOINED,
    LONG = NEXT | EQUALS,
};

typedef struct {
    const char *names; // parted by spaces; with a * in it, a name is a pattern as in a shell
    HostRole role;
    unsigned syntax, traits;
    const char *side_file;
} HostFlagRow;

// For a flag that can hide any other.
#define OPAQUE (HOST_UNKNOWN_OUTPUTS | HOST_PLACES)

// A flag has the traits of every row that matches it. The first that gives a role or a syntax decides both.
static const HostFlagRow table[] = {
    // Further flags.
    {"@", HOST_RESPONSE_FILE, JOINED, .traits = OPAQUE},
    {"-optf --options-file", HOST_OPTIONS_FILE, .syntax = LONG},
    {"-Wl", HOST_FORWARD_LIST, COMMA, .traits = HOST_ONLY_LINKS},
    {"-Wa -Wp", HOST_FORWARD_LIST, .syntax = COMMA},
    {"-Xlinker", HOST_FORWARD, LONG, .traits = HOST_ONLY_LINKS},
    {"-Xassembler -Xpreprocessor -Xclang", HOST_FORWARD, .syntax = LONG},
    {"-Xcompiler -Xptxas -Xnvlink --compiler-options --linker-options", HOST_FORWARD, .syntax = LONG},

    // Other programs that run inside the compiler, and files that name further files.
    {"-specs --specs", HOST_FILE, LONG, .traits = OPAQUE | HOST_UNKNOWN_INPUTS},
    {"-fplugin", HOST_FILE, EQUALS, .traits = OPAQUE | HOST_UNKNOWN_INPUTS},
    {"-fplugin-*", .traits = OPAQUE | HOST_UNKNOWN_INPUTS},
    {"-load -wrapper", .syntax = LONG, .traits = HOST_UNKNOWN_INPUTS},
    {"-load-* -fpass-plugin* --config* -fmodule* -fprebuilt-module*", .traits = HOST_UNKNOWN_INPUTS},
    {"-B", .syntax = SHORT, .traits = HOST_UNKNOWN_INPUTS | HOST_PICKS_TOOLS},

    // What is made, and for which machine.
    {"-o", HOST_OUTPUT, .syntax = SHORT},
    {"-x", HOST_LANGUAGE, .syntax = SHORT},
    {"-std", HOST_STD, .syntax = EQUALS},
    {"-c", .role = HOST_COMPILE},
    {"-shared", .role = HOST_SHARED},
    {"-E -S -M -MM -r -fsyntax-only", .role = HOST_OTHER_MODE},
    {"-target", .syntax = NEXT, .traits = HOST_PICKS_TOOLS},
    {"--target --gcc-toolchain", .syntax = EQUALS, .traits = HOST_PICKS_TOOLS},
    {"-m*=native", .traits = HOST_NATIVE},
    {"--param", .syntax = NEXT},

    // The preprocessor.
    {"-D", HOST_DEFINE, .syntax = SHORT},
    {"-U", HOST_UNDEFINE, .syntax = SHORT},
    {"-include-pch -include -imacros", HOST_FORCED_HEADER, .syntax = SHORT},
    {"--include --imacros --pre-include", HOST_FORCED_HEADER, .syntax = LONG},
    {"-I", HOST_INCLUDE, .syntax = SHORT},
    {"--include-directory --include-path", HOST_INCLUDE, .syntax = LONG},
    {"-iquote", HOST_QUOTE_INCLUDE, .syntax = SHORT},
    {"-isystem", HOST_SYSTEM_INCLUDE, .syntax = SHORT},
    {"--system-include", HOST_SYSTEM_INCLUDE, .syntax = LONG},
    {"-idirafter", HOST_LATE_INCLUDE, .syntax = SHORT},
    {"--include-directory-after", HOST_LATE_INCLUDE, .syntax = LONG},
    {"-isysroot --sysroot", HOST_FOLDER, .syntax = LONG},
    {"-MD -MMD --write-dependencies --write-user-dependencies", .role = HOST_DEPS},
    {"-MF", HOST_DEPFILE, .syntax = SHORT},
    {"-MT -MQ", HOST_DEP_OPTION, .syntax = SHORT},
    {"-MP", .role = HOST_DEP_OPTION},

    // The assembler and the linker.
    {"-L", HOST_LIBRARY_FOLDER, .syntax = SHORT},
    {"--library-directory --library-path", HOST_LIBRARY_FOLDER, .syntax = LONG},
    {"-l", HOST_LIBRARY, .syntax = SHORT},
    {"--library", HOST_LIBRARY, .syntax = LONG},
    {"-T", HOST_FILE, SHORT, .traits = HOST_ONLY_LINKS},
    {"--script --version-script -version-script --dynamic-list --retain-symbols-file", HOST_FILE,
     .syntax = LONG},
    {"-Map --Map --MD --dependency-file -soname", HOST_NO_INPUT, .syntax = LONG},
    {"-u -z", .syntax = NEXT, .traits = HOST_ONLY_LINKS},
    {"-static* -fuse-ld* -rdynamic -pie -no-pie -s", .traits = HOST_ONLY_LINKS},
    {"-fopenmp* -pthread -pg -ffast-math -Ofast", .traits = HOST_ALSO_LINKS},
    {"-flto*", .traits = HOST_PLACES | HOST_ALSO_LINKS},

    // Debug information. cicc's -generate-line-info is among the first.
    {"-g -g[!0]* --debug* --gdwarf* --gstabs* --gen-debug -Wa*,-g* -Wa*,--g*", .traits = HOST_PLACES},
    {"-gsplit-dwarf*", .side_file = ".dwo"},

    // Profiles, and checks that report where they stand. The compiler picks a profile's files by itself.
    {"-fprofile-use -fprofile-dir -fprofile-instr-use -fprofile-sample-use -fauto-profile", HOST_PROFILE,
     EQUALS, .traits = HOST_UNKNOWN_INPUTS},
    {"-fbranch-probabilities", HOST_PROFILE, .traits = HOST_UNKNOWN_INPUTS | HOST_COUNTERS | HOST_PLACES},
    {"-fprofile*", .traits = HOST_COUNTERS | HOST_PLACES | HOST_ALSO_LINKS},
    {"-coverage --coverage", .traits = HOST_ALSO_LINKS, .side_file = ".gcno"},
    {"-ftest-coverage", .side_file = ".gcno"},
    {"-coverage* --coverage* -f*coverage* -fcs-profile* -fauto-prof* -fcontracts*", .traits = HOST_PLACES},
    {"-fsanitize-ignorelist", HOST_FILE, .syntax = EQUALS},
    {"-fsanitize*", .traits = HOST_PLACES | HOST_ALSO_LINKS},

    // Reports.
    {"-fstack-usage*", .traits = HOST_PLACES, .side_file = ".su"},
    {"-fcallgraph-info*", .traits = HOST_PLACES, .side_file = ".ci"},
    {"-fdump-*", HOST_NO_INPUT, .traits = HOST_UNKNOWN_OUTPUTS | HOST_DUMPS | HOST_PLACES},
    {"-fsave-optimization-record*", .traits = HOST_UNKNOWN_OUTPUTS | HOST_DUMPS | HOST_PLACES},
    {"-da -fcompare-debug*", .traits = HOST_UNKNOWN_OUTPUTS | HOST_DUMPS},
    {"-fopt-info*", HOST_NO_INPUT, .traits = HOST_PLACES},
    {"-ftime-trace* -fopt-info*=*", HOST_NO_INPUT, .traits = HOST_UNKNOWN_OUTPUTS},
    {"-aux-info -MJ", HOST_NO_INPUT, SHORT, .traits = HOST_UNKNOWN_OUTPUTS},
    {"-save-temps* --save-temps* -save-stats* -Wa*,-a*=* -fdiagnostics-format=*-file --serialize-diagnostics",
     .traits = HOST_UNKNOWN_OUTPUTS},

    // NVIDIA's tools. Intermediate code keeps places for later messages. clang names a lambda or an unnamed
    // type after its place, and --clang says that it is the host's compiler.
    {"-sanitize* --sanitize* -lto -olto --emit-optix-ir --clang", .traits = HOST_PLACES},
    {"--ident* --cmdline*", .role = HOST_NO_INPUT},
};

// What follows the name in `word`, or NULL if it is another flag.
static const char *after_name(const char *word, const char *name, size_t size, unsigned syntax)
{
    const size_t literal = strcspn(name, "*[ ");
    if (strncmp(word, name, literal) != 0)
        return NULL;
    if (literal < size)
        return fnmatch(str_copy(name, size), word, 0) == 0 ? word + strlen(word) : NULL;
    const char *rest = word + size;
    const bool fits =
        !*rest || syntax & JOINED || (*rest == '=' && syntax & EQUALS) || (*rest == ',' && syntax & COMMA);
    return fits ? rest : NULL;
}

static const char *after_any_name(const char *word, const HostFlagRow *row)
{
    for (const char *name = row->names; *name;) {
        const size_t size = strcspn(name, " ");
        const bool may_match = *name == '@' || name[1] == word[1];
        const char *rest = may_match ? after_name(word, name, size, row->syntax) : NULL;
        if (rest)
            return rest;
        name += size + (name[size] == ' ');
    }
    return NULL;
}

HostFlag host_flag(const char *word)
{
    if (*word != '-' && *word != '@')
        return (HostFlag){HOST_INPUT, .name = "", .value = word};
    HostFlag flag = {HOST_OTHER, .name = word, .value = ""};
    bool is_decided = false;
    for (const HostFlagRow *row = table; row < table + COUNT(table); row++) {
        const char *rest = after_any_name(word, row);
        if (!rest)
            continue;
        flag.traits |= row->traits;
        flag.side_file = str_or(flag.side_file, row->side_file);
        if (is_decided || (row->role == HOST_OTHER && row->syntax == NO_VALUE))
            continue;
        is_decided = true;
        flag.role = row->role;
        flag.name = str_copy(word, (size_t)(rest - word));
        flag.value = rest + (*rest && !(row->syntax & JOINED));
        flag.awaits_value = !*rest && row->syntax & NEXT;
    }
    return flag;
}

HostFlags host_flags_parse(StrList words)
{
    HostFlags flags = {0};
    for (size_t i = 0; i < words.count; i++) {
        HostFlag flag = host_flag(words.items[i]);
        flag.words = LIST(words.items[i]);
        if (flag.awaits_value && i + 1 < words.count) {
            flag.value = words.items[++i];
            ADD(&flag.words, flag.value);
        }
        PUSH(&flags, flag);
    }
    return flags;
}

bool host_flags_have(StrList words, unsigned traits)
{
    EACH (word, words)
        if (host_flag(*word).traits & traits)
            return true;
    return false;
}

bool host_role_is_header_folder(HostRole role)
{
    return role == HOST_INCLUDE || role == HOST_QUOTE_INCLUDE || role == HOST_SYSTEM_INCLUDE ||
           role == HOST_LATE_INCLUDE;
}
