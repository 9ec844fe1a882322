#include "rules/fresh/reads.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "model/toolchain/nvcc_syntax.h"
#include "model/toolchain/plan.h"
#include "rules/fresh/disk.h"

#include <string.h>

typedef enum {
    NAMES_NO_INPUT, // its value is written, or is no file at all
    DEFINES_MACRO,
    NAMES_FORCED_HEADER,
    NAMES_HEADER_FOLDER,
    NAMES_LIBRARY_FOLDER,
    NAMES_LIBRARY,
    NAMES_PROFILE,
    NEVER_SKIP,
} Effect;

// By their starts; the first match counts. With `takes_word`, the option alone is followed by its value.
typedef struct {
    const char *start;
    Effect effect;
    bool takes_word;
} Option;

static const Option options[] = {
    // Other programs run inside the compiler.
    {"-fplugin", NEVER_SKIP, false},
    {"-fpass-plugin", NEVER_SKIP, false},
    {"-load", NEVER_SKIP, false},
    {"-wrapper", NEVER_SKIP, false},
    {"-B", NEVER_SKIP, false},
    // These name further files in their turn.
    {"-specs", NEVER_SKIP, false},
    {"--specs", NEVER_SKIP, false},
    {"--config", NEVER_SKIP, false},
    {"-fmodule", NEVER_SKIP, false},
    {"-fprebuilt-module", NEVER_SKIP, false},
    // The compiler picks the profile's files by itself. These are never skipped either.
    {"-fprofile-use", NAMES_PROFILE, false},
    {"-fprofile-dir", NAMES_PROFILE, false},
    {"-fprofile-instr-use", NAMES_PROFILE, false},
    {"-fprofile-sample-use", NAMES_PROFILE, false},
    {"-fauto-profile", NAMES_PROFILE, false},
    {"-fbranch-probabilities", NAMES_PROFILE, false},

    {"-include-pch", NAMES_FORCED_HEADER, true},
    {"-include", NAMES_FORCED_HEADER, true},
    {"-I", NAMES_HEADER_FOLDER, true},
    {"-iquote", NAMES_HEADER_FOLDER, true},
    {"-isystem", NAMES_HEADER_FOLDER, true},
    {"-idirafter", NAMES_HEADER_FOLDER, true},
    {"-L", NAMES_LIBRARY_FOLDER, true},
    {"-l", NAMES_LIBRARY, true},
    {"--include-directory-after", NAMES_HEADER_FOLDER, true},
    {"--include-directory", NAMES_HEADER_FOLDER, true},
    {"--library-directory", NAMES_LIBRARY_FOLDER, true},
    {"--library-path", NAMES_LIBRARY_FOLDER, true},
    {"--library", NAMES_LIBRARY, true},

    {"-D", DEFINES_MACRO, true},
    {"-U", NAMES_NO_INPUT, true},
    {"-x", NAMES_NO_INPUT, true},
    {"-MF", NAMES_NO_INPUT, true},
    {"-MJ", NAMES_NO_INPUT, true},
    {"-MQ", NAMES_NO_INPUT, true},
    {"-MT", NAMES_NO_INPUT, true},
    {"-Map", NAMES_NO_INPUT, true},
    {"--Map", NAMES_NO_INPUT, true},
    {"--MD", NAMES_NO_INPUT, true},
    {"--dependency-file", NAMES_NO_INPUT, true},
    {"-soname", NAMES_NO_INPUT, true},
    {"-aux-info", NAMES_NO_INPUT, true},
    {"-fdump", NAMES_NO_INPUT, false},
    {"-fopt-info", NAMES_NO_INPUT, false},
    {"-ftime-trace", NAMES_NO_INPUT, false},
    {"--ident", NAMES_NO_INPUT, false},
    {"--cmdline", NAMES_NO_INPUT, false},
};

static const Option *find_option(const char *word)
{
    for (size_t i = 0; i < COUNT(options); i++)
        if (str_starts(word, options[i].start))
            return &options[i];
    return NULL;
}

static void flatten(StrList words, StrList *flat, StrList *files);

static void read_options_file(const char *path, bool is_nvidias, StrList *flat, StrList *files)
{
    const char *text = file_info(path).is_regular ? file_text(path) : NULL;
    if (!text || list_has(*files, path))
        return;
    ADD(files, path);
    StrList words = {0};
    if (is_nvidias)
        nvcc_split_options_file(text, &words);
    else
        shell_split(text, NULL, &words);
    flatten(words, flat, files);
}

// The arguments as the innermost tool gets them.
static void flatten(StrList words, StrList *flat, StrList *files)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const StrList pair = list_from(words.items + i, i + 1 < words.count ? 2 : 1);
        const bool names_options = str_starts(word, "--options-file") || str_starts(word, "-optf");
        if (str_starts(word, "-Wl,") || str_starts(word, "-Wa,") || str_starts(word, "-Wp,")) {
            flatten(list_tail(list_split(word, ","), 1), flat, files);
        } else if (*word == '@') {
            read_options_file(word + 1, false, flat, files);
        } else if (names_options) {
            const char *value = argv_value(pair, str_copy(word, strcspn(word, "=")));
            const StrList paths = list_split(str_or(value, ""), ",");
            EACH (path, paths)
                read_options_file(*path, true, flat, files);
        } else if (!str_among(word, "-Xlinker -Xassembler -Xpreprocessor -Xclang -Xcompiler -Xptxas")) {
            ADD(flat, word);
        }
    }
}

static void add_named_files(const char *word, StrList *files)
{
    StrList candidates = LIST(word);
    if (strpbrk(word, "=,"))
        list_extend(&candidates, list_split(word, "=,"));
    if (str_starts(word, "-T"))
        ADD(&candidates, word + strlen("-T"));
    EACH (path, candidates)
        if (**path != '-' && file_info(*path).is_regular)
            ADD(files, *path);
}

static void add_profile(const char *value, ArgumentReads *reads)
{
    reads->uses_profile = true;
    reads->never_skip = true;
    if (*value != '=')
        return;
    const char *path = value + 1;
    ADD(&reads->files, path);
    const StrList names = folder_names(path);
    EACH (name, names)
        ADD(&reads->files, path_join(path, *name));
}

// Adds each "name" and <name> in `line`.
static void add_header_names(const char *line, StrList *names)
{
    for (const char *open = strpbrk(line, "<\""); open; open = strpbrk(open + 1, "<\"")) {
        const size_t size = strcspn(open + 1, "<>\"");
        if (!size || open[size + 1] != (*open == '<' ? '>' : '"'))
            continue;
        list_add_unique(names, str_copy(open + 1, size));
        open += size + 1;
    }
}

static void take_option(const Option *option, const char *value, ArgumentReads *reads)
{
    switch (option->effect) {
    case NAMES_NO_INPUT:
        break;
    case DEFINES_MACRO:
        add_header_names(value, &reads->probes);
        break;
    case NAMES_FORCED_HEADER:
        ADD(&reads->forced_headers, value);
        add_named_files(value, &reads->files);
        break;
    case NAMES_HEADER_FOLDER:
        ADD(&reads->header_folders, value);
        break;
    case NAMES_LIBRARY_FOLDER:
        ADD(&reads->library_folders, value);
        break;
    case NAMES_LIBRARY:
        if (*value == ':')
            ADD(&reads->libraries, value + 1);
        else
            ADD(&reads->libraries, str_format("lib%s.so", value), str_format("lib%s.a", value));
        break;
    case NAMES_PROFILE:
        add_profile(value, reads);
        break;
    case NEVER_SKIP:
        reads->never_skip = true;
        add_named_files(value, &reads->files);
        break;
    }
}

ArgumentReads reads_of_arguments(StrList argv)
{
    ArgumentReads reads = {0};
    StrList words = {0};
    flatten(list_tail(argv, 1), &words, &reads.files);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const Option *option = find_option(word);
        if (str_starts(word, "-m") && str_ends(word, "=native"))
            reads.targets_this_processor = true;
        if (!option) {
            add_named_files(word, &reads.files);
            continue;
        }
        const char *value = word + strlen(option->start);
        if (!*value && option->takes_word && i + 1 < words.count)
            value = words.items[++i];
        else if (*value == '=' && option->takes_word && str_starts(word, "--"))
            value++;
        take_option(option, value, &reads);
    }
    return reads;
}

// Adds the header names in the lines of `text` that hold a directive which starts with `start`.
static void scan_directives(const char *text, const char *start, StrList *names)
{
    const StrList lines = list_split(str_replace(text, "\\\n", ""), "\n");
    EACH (line, lines) {
        const char *directive = strchr(*line, '#');
        if (directive && str_starts(directive + strspn(directive, "# \t"), start))
            add_header_names(directive, names);
    }
}

StrList includes_of_source(const char *path)
{
    StrList names = {0};
    scan_directives(str_or(file_text(path), ""), "include", &names);
    return names;
}

// Returns whether some operand comes from a macro.
static bool find_probes(const char *text, StrList *probes)
{
    static const char mark[] = "__has_include";
    bool is_indirect = false;
    for (const char *at = strstr(text, mark); at; at = strstr(at + 1, mark)) {
        const char *open = at + strcspn(at, "<\")\n");
        if (*open != '<' && *open != '"') {
            is_indirect |= memchr(at, '(', (size_t)(open - at)) != NULL;
            continue;
        }
        const size_t size = strcspn(open + 1, ">\"\n");
        if (size)
            list_add_unique(probes, str_copy(open + 1, size));
    }
    return is_indirect;
}

static void find_embedded(const char *text, SourceReads *reads)
{
    // The capitals are those of the usual macros.
    static const char *const marks[] = {"incbin", "INCBIN", "INCTXT", ".include \\\"", ".include \""};
    for (size_t i = 0; i < COUNT(marks); i++) {
        for (const char *at = strstr(text, marks[i]); at; at = strstr(at + 1, marks[i])) {
            reads->embeds_files = true;
            const StrList pieces = list_split(str_copy(at, strcspn(at, "\n")), "\"\\");
            EACH (piece, pieces)
                if (file_info(*piece).is_regular)
                    ADD(&reads->likely_data, *piece);
        }
    }
}

// Unlike scan_directives, quick enough for every header. It may find too much.
static void find_includes(const char *text, StrList *names)
{
    static const char mark[] = "include";
    for (const char *at = strstr(text, mark); at; at = strstr(at + 1, mark)) {
        const char *open = at + strlen(mark) + strspn(at + strlen(mark), "_next \t");
        if (*open == '<' || *open == '"')
            ADD(names, str_copy(open + 1, strcspn(open + 1, ">\"\n")));
    }
}

SourceReads reads_of_sources(StrList paths)
{
    SourceReads reads = {0};
    StrList texts = {0};
    bool has_indirect_probe = false;
    EACH (path, paths) {
        const char *text = path_is_installed(*path) ? NULL : file_text(*path);
        if (!text)
            continue;
        ADD(&texts, text);
        has_indirect_probe |= find_probes(text, &reads.probes);
        find_embedded(text, &reads);
        find_includes(text, &reads.includes);
    }
    if (!has_indirect_probe)
        return reads;
    // The name is then a macro's value, or its argument in a condition.
    const StrList directives = LIST("define", "if", "elif");
    EACH (text, texts)
        EACH (directive, directives)
            scan_directives(*text, *directive, &reads.probes);
    return reads;
}

StrList probes_of_installed(StrList paths)
{
    StrList probes = {0};
    EACH (path, paths) {
        if (!path_is_installed(*path))
            continue;
        ArenaMark *mark = arena_mark();
        const char *text = file_text(*path);
        arena_keep(mark);
        find_probes(str_or(text, ""), &probes);
        arena_release(mark);
    }
    return probes;
}

StrList includes_of_linker_script(const char *path)
{
    enum { LARGEST_SCRIPT = 1024 * 1024 };
    static const char mark[] = "INCLUDE";
    StrList names = {0};
    if (path_is_installed(path) || str_among(path_extension(path), ".o .a") ||
        file_info(path).size > LARGEST_SCRIPT)
        return names;
    // The text of an ELF file ends at a NUL in its first bytes.
    const char *text = str_or(file_text(path), "");
    for (const char *at = strstr(text, mark); at; at = strstr(at + 1, mark)) {
        const char *after = at + strlen(mark);
        const char *name = after + strspn(after, " \t\r\n\"");
        const size_t size = strcspn(name, name[-1] == '"' ? "\"\n" : " \t\r\n;}");
        if (name != after && size)
            ADD(&names, str_copy(name, size));
    }
    return names;
}

const char *processor_description(void)
{
    Buffer description = {0};
    const StrList lines = file_lines("/proc/cpuinfo");
    EACH (line, lines) {
        const char *name = str_trim(str_copy(*line, strcspn(*line, ":")));
        if (description.size && str_equal(name, "processor"))
            break;
        if (str_among(str_identifier(name), "model model_name flags Features CPU_implementer CPU_part"))
            buffer_add(&description, *line);
    }
    return buffer_text(&description);
}
