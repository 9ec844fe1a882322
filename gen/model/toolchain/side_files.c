#include "model/toolchain/side_files.h"

#include "base/file.h"
#include "base/path.h"
#include "formats/host_flags.h"

// How many of `words`, from `at` on, are one flag about the depfile. To the preprocessor itself, -MD has a
// value.
static size_t take_flag(StrList words, size_t at, bool is_preprocessors, DepfileFlags *flags)
{
    const HostFlag flag = host_flag(words.items[at]);
    const char *next = at + 1 < words.count ? words.items[at + 1] : NULL;
    if (flag.role != HOST_DEPS && flag.role != HOST_DEPFILE && flag.role != HOST_DEP_OPTION)
        return 0;
    const bool names_path = flag.role == HOST_DEPS && is_preprocessors;
    const bool takes_next = flag.awaits_value || names_path;
    if (flag.role == HOST_DEPS)
        flags->is_asked = true;
    if (flag.role == HOST_DEPFILE || names_path)
        flags->path = takes_next ? next : flag.value;
    return takes_next ? 2 : 1;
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
        const HostFlag flag = host_flag(word);
        if (flag.role == HOST_RESPONSE_FILE)
            flags.is_asked = true;
        ADD(&flags.others, str_starts(word, "-Wp,") ? take_passed_flags(word, &flags) : word);
        i++;
        // Its value is for another tool, whatever it looks like.
        if (i < argv.count && flag.role == HOST_FORWARD && flag.awaits_value)
            ADD(&flags.others, argv.items[i++]);
    }
    return flags;
}

static StrList known_side_files(StrList argv, const char *output)
{
    StrList paths = {0};
    EACH (word, argv) {
        const char *extension = host_flag(*word).side_file;
        if (extension)
            ADD(&paths, path_with_extension(output, extension));
    }
    const DepfileFlags depfile = flags_for_depfile(argv);
    if (depfile.is_asked)
        ADD(&paths, str_or(depfile.path, path_with_extension(output, ".d")));
    return paths;
}

bool flags_have_side_files(StrList argv)
{
    return host_flags_have(argv, HOST_COUNTERS | HOST_UNKNOWN_OUTPUTS) ||
           known_side_files(argv, "output").count;
}

bool flags_have_dumps(StrList argv)
{
    return host_flags_have(argv, HOST_DUMPS);
}

bool side_files_are_there(StrList argv, const char *output)
{
    const StrList paths = known_side_files(argv, output);
    EACH (path, paths)
        if (!file_exists(*path))
            return false;
    return !host_flags_have(argv, HOST_UNKNOWN_OUTPUTS);
}
