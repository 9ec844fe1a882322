#include "model/project/flag_paths.h"

#include "base/path.h"
#include "formats/host_flags.h"

#include <string.h>

typedef struct {
    FlagPathChange *change;
    void *context;
    FlagPath next;   // what the next piece is, whatever it looks like; FLAG_WORD if unknown
    FlagPath listed; // what the last was, within one flag: nvcc takes lists, as in -Ia,b
} PathRewriter;

static FlagPath kind_of_value(HostRole role)
{
    if (host_role_is_header_folder(role) || role == HOST_LIBRARY_FOLDER || role == HOST_FOLDER)
        return FLAG_FOLDER;
    const bool is_file = role == HOST_FILE || role == HOST_FORCED_HEADER || role == HOST_PROFILE ||
                         role == HOST_RESPONSE_FILE || role == HOST_OPTIONS_FILE;
    return is_file ? FLAG_FILE : FLAG_WORD;
}

static const char *changed(PathRewriter *rewriter, const char *path, FlagPath kind)
{
    rewriter->listed = kind;
    // "=" stands for the sysroot, and "-I-" is an option.
    if (!*path || strchr("=-", *path))
        return path;
    return rewriter->change(path, kind, rewriter->context);
}

static const char *changed_piece(PathRewriter *rewriter, const char *piece)
{
    const HostFlag flag = host_flag(piece);
    // nvcc takes "=" after any flag.
    const char *value = str_or(str_after(piece + strlen(flag.name), "="), flag.value);
    const char *start = str_copy(piece, strlen(piece) - strlen(value));
    if (flag.role == HOST_FORWARD || flag.role == HOST_FORWARD_LIST)
        return *value ? str_concat(start, changed_piece(rewriter, value)) : piece;
    const FlagPath awaited = rewriter->next;
    rewriter->next = FLAG_WORD;
    if (awaited != FLAG_WORD)
        return changed(rewriter, piece, awaited);
    if (!strchr("-@", *piece) && (rewriter->listed != FLAG_WORD || *path_extension(piece)))
        return changed(rewriter, piece, rewriter->listed);
    rewriter->listed = FLAG_WORD;
    const FlagPath kind = kind_of_value(flag.role);
    if (flag.awaits_value)
        rewriter->next = kind;
    else if (kind != FLAG_WORD)
        return str_concat(start, changed(rewriter, value, kind));
    return piece;
}

static const char *changed_flag(PathRewriter *rewriter, const char *flag)
{
    Buffer text = {0};
    rewriter->listed = FLAG_WORD;
    for (const char *rest = flag; *rest;) {
        const size_t size = strcspn(rest, ",");
        buffer_add(&text, changed_piece(rewriter, str_copy(rest, size)));
        for (rest += size; *rest == ','; rest++)
            buffer_add_char(&text, ',');
    }
    return buffer_text(&text);
}

StrList flags_change_paths(StrList flags, FlagPathChange *change, void *context)
{
    PathRewriter rewriter = {change, context, .next = FLAG_WORD};
    StrList result = {0};
    const char *previous = "";
    EACH (flag, flags) {
        const bool is_macro = str_starts(*flag, "-D") || str_equal(previous, "-D");
        ADD(&result, is_macro ? *flag : changed_flag(&rewriter, *flag));
        previous = *flag;
    }
    return result;
}
