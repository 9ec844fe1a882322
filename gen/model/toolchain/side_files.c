#include "model/toolchain/side_files.h"

#include "base/file.h"
#include "base/path.h"

#include <fnmatch.h>
#include <string.h>

// Patterns as in a shell.
#define DUMP_FLAGS "-fdump-* -da -fsave-optimization-record* -fcompare-debug*"
#define COUNTER_FLAGS "-fprofile* -fbranch-probabilities"
// These write files whose names only the compiler knows, or can hide a flag that does.
static const char opaque_flags[] =
    DUMP_FLAGS " -ftime-trace* -save-temps* --save-temps* -save-stats* -fopt-info*=* -aux-info* -MJ* "
               "-Wa*,-a*=* -fdiagnostics-format=*-file --serialize-diagnostics @* -specs* --specs* -fplugin*";

static const struct {
    const char *extension, *flags;
} beside_output[] = {{".gcno", "-coverage --coverage -ftest-coverage"},
                     {".dwo", "-gsplit-dwarf*"},
                     {".su", "-fstack-usage"},
                     {".ci", "-fcallgraph-info*"}};

static bool has_any(StrList argv, const char *patterns)
{
    const StrList list = list_split(patterns, " ");
    EACH (word, argv)
        EACH (pattern, list)
            if (fnmatch(*pattern, *word, 0) == 0)
                return true;
    return false;
}

// How many of `words`, from `at` on, are one flag about the depfile. To the preprocessor itself, -MD has a
// value.
static size_t take_flag(StrList words, size_t at, bool is_preprocessors, DepfileFlags *flags)
{
    const char *word = words.items[at];
    const char *next = at + 1 < words.count ? words.items[at + 1] : NULL;
    if (str_among(word, "-MD -MMD --write-dependencies --write-user-dependencies")) {
        flags->is_asked = true;
        if (!is_preprocessors)
            return 1;
        flags->path = next;
        return 2;
    }
    if (str_equal(word, "-MP"))
        return 1;
    if (!str_starts(word, "-MF") && !str_starts(word, "-MT") && !str_starts(word, "-MQ"))
        return 0;
    const char *joined = word + strlen("-MF");
    if (str_starts(word, "-MF"))
        flags->path = *joined ? joined : next;
    return *joined ? 1 : 2;
}

// What is left of "-Wp,…", or NULL.
static const char *take_passed_flags(const char *word, DepfileFlags *flags)
{
    const StrList words = list_split(word, ",");
    StrList kept = {0};
    for (size_t i = 0; i < words.count;) {
        const size_t taken = take_flag(words, i, true, flags);
        if (!taken)
            ADD(&kept, words.items[i++]);
        i += taken;
    }
    if (kept.count == words.count)
        return word;
    return kept.count > 1 ? list_join(kept, ",") : NULL;
}

// The words that follow each -Xpreprocessor from `at` on.
static StrList passed_one_by_one(StrList argv, size_t at)
{
    StrList words = {0};
    for (; at + 1 < argv.count && str_equal(argv.items[at], "-Xpreprocessor"); at += 2)
        ADD(&words, argv.items[at + 1]);
    return words;
}

DepfileFlags flags_for_depfile(StrList argv)
{
    DepfileFlags flags = {0};
    for (size_t i = 0; i < argv.count;) {
        const char *word = argv.items[i];
        const StrList passed = passed_one_by_one(argv, i);
        const size_t taken =
            passed.count ? 2 * take_flag(passed, 0, true, &flags) : take_flag(argv, i, false, &flags);
        if (taken) {
            i += taken;
            continue;
        }
        if (*word == '@')
            flags.is_asked = true;
        ADD(&flags.others, str_starts(word, "-Wp,") ? take_passed_flags(word, &flags) : word);
        i++;
        // Its value is for another tool, whatever it looks like.
        if (i < argv.count && str_among(word, "-Xcompiler -Xassembler -Xclang -Xpreprocessor"))
            ADD(&flags.others, argv.items[i++]);
    }
    return flags;
}

static StrList known_side_files(StrList argv, const char *output)
{
    StrList paths = {0};
    for (size_t i = 0; i < COUNT(beside_output); i++)
        if (has_any(argv, beside_output[i].flags))
            ADD(&paths, path_with_extension(output, beside_output[i].extension));
    const DepfileFlags depfile = flags_for_depfile(argv);
    if (depfile.is_asked)
        ADD(&paths, str_or(depfile.path, path_with_extension(output, ".d")));
    return paths;
}

bool flags_have_side_files(StrList argv)
{
    return has_any(argv, COUNTER_FLAGS) || has_any(argv, opaque_flags) ||
           known_side_files(argv, "output").count;
}

bool flags_have_dumps(StrList argv)
{
    return has_any(argv, DUMP_FLAGS);
}

bool side_files_are_there(StrList argv, const char *output)
{
    const StrList paths = known_side_files(argv, output);
    EACH (path, paths)
        if (!file_exists(*path))
            return false;
    return !has_any(argv, opaque_flags);
}
