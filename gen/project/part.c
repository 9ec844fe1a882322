#include "project/part.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

#include <string.h>

// A path follows as the next word, or after "=".
#define PATH_OPTIONS                                                                                         \
    "-I -L -T -include -imacros -isystem -iquote -idirafter -optf --options-file --include-path "            \
    "--pre-include "                                                                                         \
    "--system-include --library-path --script --version-script -version-script --dynamic-list "              \
    "--retain-symbols-file -specs -fplugin -fprofile-use -fsanitize-ignorelist"
#define JOINED_OPTIONS "-I -L -T -isystem -iquote @"
// These only hand the next word on.
#define FORWARDERS                                                                                           \
    "-Wl -Wp -Wa -Xlinker -Xcompiler -Xpreprocessor -Xptxas -Xnvlink --compiler-options --linker-options"

Part *part_outermost(const Layout *layout)
{
    Part *part = NEW(Part);
    *part = (Part){"project", NULL, "", "project", layout, *layout, ".", .build = layout->build_from_root};
    return part;
}

Part *part_taken_in(const Part *taker, const char *key, const char *root)
{
    const Layout *outer = taker->outer;
    Part *part = part_outermost(outer);
    part->prefix = str_format("%s%s:", taker->prefix, key);
    part->folder = path_argument(path_relative(root, outer->root));
    part->build = str_format("%s/%s" PROJECT_ENDING, taker->build, key);
    part->layout = layout_for_build(root, path_join(outer->root, part->build));
    return part;
}

bool part_is_taken_in(const Part *part)
{
    return *part->prefix;
}

const char *part_path(const Part *part, const char *written)
{
    if (part_is_taken_in(part))
        written = path_join(part->folder, path_local(part->layout.root, written));
    return layout_path(part->outer, written);
}

// One that is not there is left to the tool's search.
static const char *moved(const Part *part, const char *path)
{
    if (!*path || *path == '/' || !file_exists(path_join(part->layout.root, path)))
        return path;
    return part_path(part, path);
}

// `awaits_path` goes from each piece to the next.
static const char *piece_moved(const Part *part, const char *piece, bool *awaits_path)
{
    const char *option = str_copy(piece, strcspn(piece, "="));
    const char *value = str_after(piece, str_concat(option, "="));
    if (str_among(option, FORWARDERS))
        return value ? str_format("%s=%s", option, piece_moved(part, value, awaits_path)) : piece;
    const bool is_path = *awaits_path || (!strchr("-@", *piece) && *path_extension(piece));
    *awaits_path = !is_path && str_among(piece, PATH_OPTIONS);
    if (is_path)
        return moved(part, piece);
    if (value && str_among(option, PATH_OPTIONS))
        return str_format("%s=%s", option, moved(part, value));
    const StrList joined = list_split(JOINED_OPTIONS, " ");
    EACH (prefix, joined)
        if (str_starts(piece, *prefix))
            return str_concat(*prefix, moved(part, str_after(piece, *prefix)));
    return piece;
}

StrList part_flags(const Part *part, StrList flags)
{
    if (!part_is_taken_in(part))
        return flags;
    StrList result = {0};
    bool awaits_path = false;
    const char *previous = "";
    EACH (flag, flags) {
        const bool is_macro = str_starts(*flag, "-D") || str_equal(previous, "-D");
        previous = *flag;
        if (is_macro) {
            ADD(&result, *flag);
            continue;
        }
        Buffer text = {0};
        for (const char *rest = *flag; *rest;) {
            const size_t size = strcspn(rest, ",");
            buffer_add(&text, piece_moved(part, str_copy(rest, size), &awaits_path));
            for (rest += size; *rest == ','; rest++)
                buffer_add_char(&text, ',');
        }
        ADD(&result, buffer_text(&text));
    }
    return result;
}

const char *part_source_name(const Part *part, const char *source)
{
    if (part_is_taken_in(part) && *source != '/') {
        const char *absolute = path_join(part->outer->root, source);
        source = layout_path(&part->layout, path_relative(absolute, part->layout.root));
    }
    return layout_source_name(&part->layout, source);
}
