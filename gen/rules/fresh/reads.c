#include "rules/fresh/reads.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "formats/host_flags.h"
#include "model/toolchain/nvcc_syntax.h"
#include "rules/fresh/disk.h"

#include <string.h>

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
    EACH (word, words) {
        const HostFlag flag = host_flag(*word);
        if (flag.role == HOST_FORWARD_LIST) {
            flatten(list_split(flag.value, ","), flat, files);
        } else if (flag.role == HOST_RESPONSE_FILE) {
            read_options_file(flag.value, false, flat, files);
        } else if (flag.role == HOST_OPTIONS_FILE) {
            const bool is_next = flag.awaits_value && word != &LAST(words);
            const StrList paths = list_split(is_next ? word[1] : flag.value, ",");
            EACH (path, paths)
                read_options_file(*path, true, flat, files);
        } else if (flag.role != HOST_FORWARD || !flag.awaits_value) {
            ADD(flat, *word);
        }
    }
}

static void add_named_files(const char *word, StrList *files)
{
    StrList candidates = LIST(word);
    if (strpbrk(word, "=,"))
        list_extend(&candidates, list_split(word, "=,"));
    EACH (path, candidates)
        if (**path != '-' && file_info(*path).is_regular)
            ADD(files, *path);
}

static void add_profile(const char *path, ArgumentReads *reads)
{
    reads->uses_profile = true;
    if (!*path)
        return;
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

static void take_flag(const HostFlag *flag, ArgumentReads *reads)
{
    const char *value = flag->value;
    switch (flag->role) {
    case HOST_NO_INPUT:
    case HOST_UNDEFINE:
    case HOST_LANGUAGE:
    case HOST_DEPFILE:
    case HOST_DEP_OPTION:
        break;
    case HOST_DEFINE:
        add_header_names(value, &reads->probes);
        break;
    case HOST_FORCED_HEADER:
        ADD(&reads->forced_headers, value);
        add_named_files(value, &reads->files);
        break;
    case HOST_LIBRARY_FOLDER:
        ADD(&reads->library_folders, value);
        break;
    case HOST_LIBRARY:
        if (*value == ':')
            ADD(&reads->libraries, value + 1);
        else
            ADD(&reads->libraries, str_format("lib%s.so", value), str_format("lib%s.a", value));
        break;
    case HOST_PROFILE:
        add_profile(value, reads);
        break;
    default:
        if (host_role_is_header_folder(flag->role))
            ADD(&reads->header_folders, value);
        else
            add_named_files(*value ? value : flag->name, &reads->files);
    }
}

ArgumentReads reads_of_arguments(StrList argv)
{
    ArgumentReads reads = {0};
    StrList words = {0};
    flatten(list_tail(argv, 1), &words, &reads.files);
    const HostFlags flags = host_flags_parse(words);
    EACH (flag, flags) {
        if (flag->traits & HOST_NATIVE)
            reads.targets_this_processor = true;
        if (flag->traits & HOST_UNKNOWN_INPUTS)
            reads.never_skip = true;
        take_flag(flag, &reads);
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

StrList includes_of_assembly(const char *path)
{
    StrList names = {0};
    const StrList lines = file_lines(path);
    EACH (line, lines) {
        const char *directive = str_or(strcasestr(*line, ".include"), strcasestr(*line, ".incbin"));
        if (directive && !str_has_control(str_trim(directive)))
            add_header_names(directive, &names);
    }
    return names;
}

bool find_probes(const char *text, StrList *probes)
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

void find_includes(const char *text, StrList *names)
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
        StrList includes = {0};
        find_includes(text, &includes);
        list_extend(&reads.includes, includes);
        EACH (name, includes)
            if (climbs_past_includer(*path, *name))
                list_add_unique(&reads.probes, *name);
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

SourceReads embeds_of_intermediates(StrList paths)
{
    SourceReads reads = {0};
    Bytes text;
    EACH (path, paths)
        if (file_map(*path, &text))
            find_embedded(text.data, &reads);
    return reads;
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
