#include "model/project/flag_paths.h"

#include "base/path.h"

#include <string.h>

// A path follows as the next word, or after "=".
#define FOLDER_OPTIONS                                                                                       \
    "-I -L -isystem -iquote -idirafter -isysroot --sysroot --include-path --include-directory "              \
    "--system-include --library-path --library-directory"
#define FILE_OPTIONS                                                                                         \
    "-T -include --include -imacros --imacros -optf --options-file --pre-include --script --version-script " \
    "-version-script --dynamic-list --retain-symbols-file -specs --specs -fplugin -fprofile-use "            \
    "-fsanitize-ignorelist"
#define JOINED_OPTIONS "-I -L -T -isystem -iquote -idirafter -include -imacros @"
// These only hand the next word on.
#define FORWARDERS                                                                                           \
    "-Wl -Wp -Wa -Xlinker -Xcompiler -Xpreprocessor -Xptxas -Xnvlink --compiler-options --linker-options"

typedef struct {
    FlagPathChange *change;
    void *context;
    FlagPath next;   // what the next piece is, whatever it looks like; FLAG_WORD if unknown
    FlagPath listed; // what the last was, within one flag: nvcc takes lists, as in -Ia,b
} Reader;

static FlagPath kind_after(const char *option)
{
    if (str_among(option, FOLDER_OPTIONS))
        return FLAG_FOLDER;
    return str_among(option, FILE_OPTIONS " @") ? FLAG_FILE : FLAG_WORD;
}

static const char *changed(Reader *reader, const char *path, FlagPath kind)
{
    reader->listed = kind;
    // "=" stands for the sysroot, and "-I-" is an option.
    if (!*path || strchr("=-", *path))
        return path;
    return reader->change(path, kind, reader->context);
}

static const char *changed_piece(Reader *reader, const char *piece)
{
    const char *option = str_copy(piece, strcspn(piece, "="));
    const char *value = str_after(piece, str_concat(option, "="));
    if (str_among(option, FORWARDERS))
        return value ? str_format("%s=%s", option, changed_piece(reader, value)) : piece;
    const FlagPath awaited = reader->next;
    reader->next = FLAG_WORD;
    if (awaited != FLAG_WORD)
        return changed(reader, piece, awaited);
    if (!strchr("-@", *piece) && (reader->listed != FLAG_WORD || *path_extension(piece)))
        return changed(reader, piece, reader->listed);
    reader->listed = FLAG_WORD;
    if (kind_after(option) != FLAG_WORD) {
        if (value)
            return str_format("%s=%s", option, changed(reader, value, kind_after(option)));
        reader->next = kind_after(option);
        return piece;
    }
    const StrList joined = list_split(JOINED_OPTIONS, " ");
    EACH (prefix, joined)
        if (str_starts(piece, *prefix))
            return str_concat(*prefix, changed(reader, str_after(piece, *prefix), kind_after(*prefix)));
    return piece;
}

static const char *changed_flag(Reader *reader, const char *flag)
{
    Buffer text = {0};
    reader->listed = FLAG_WORD;
    for (const char *rest = flag; *rest;) {
        const size_t size = strcspn(rest, ",");
        buffer_add(&text, changed_piece(reader, str_copy(rest, size)));
        for (rest += size; *rest == ','; rest++)
            buffer_add_char(&text, ',');
    }
    return buffer_text(&text);
}

StrList flags_change_paths(StrList flags, FlagPathChange *change, void *context)
{
    Reader reader = {change, context, .next = FLAG_WORD};
    StrList result = {0};
    const char *previous = "";
    EACH (flag, flags) {
        const bool is_macro = str_starts(*flag, "-D") || str_equal(previous, "-D");
        ADD(&result, is_macro ? *flag : changed_flag(&reader, *flag));
        previous = *flag;
    }
    return result;
}
