#include "formats/ptx/marks.h"

#include "formats/ptx/token.h"

#include <string.h>

static const char *const openings[] = {
    [MARK_KEPT] = "// cuninja: kept over a source change",
    [MARK_STALE] = "// cuninja: stale, made on ",
    [MARK_REPLACES] = "// cuninja: replaces the pin of ",
    [MARK_ABSORBED] = "// cuninja: the compiler now makes this edit too, made on ",
    [MARK_OUTDATED] = "// cuninja: outdated, saved from a copy of ",
    [MARK_LAMBDA_SOURCE] = "// cuninja: lambda source ",
};

const char *mark_line(Mark mark, const char *value)
{
    return str_format("%s%s\n", openings[mark], value);
}

StrList mark_values(const char *text, Mark mark)
{
    StrList values = {0};
    for (text = strstr(text, openings[mark]); text; text = strstr(text, openings[mark])) {
        text += strlen(openings[mark]);
        ADD(&values, str_trim(str_copy(text, strcspn(text, "\n"))));
    }
    return values;
}

const char *without_marks(const char *text, Mark mark)
{
    if (!strstr(text, openings[mark]))
        return text;
    Buffer kept = {0};
    for (Bytes rest = bytes_of(text); rest.size;) {
        const Bytes line = line_next(&rest);
        if (!bytes_start(line, openings[mark]))
            buffer_add_bytes(&kept, line.data, line.size);
    }
    return buffer_text(&kept);
}

const char *with_mark(const char *comment, Mark mark, const char *value)
{
    return str_concat(without_marks(comment, mark), mark_line(mark, value));
}

const char *with_mark_in_place_of(const char *comment, Mark mark, Mark old)
{
    const StrList values = mark_values(comment, old);
    return values.count ? with_mark(without_marks(comment, old), mark, values.items[0]) : comment;
}

// By tokens, since a comment may well hold a line of such signs. An editor may have indented a marker, or
// joined its line to another.
const char *conflict_marker(Bytes text)
{
    Bytes rest = text;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        if (!strchr("<|=>", *token.data))
            continue;
        const Bytes line = {token.data, token.size + rest.size};
        if (bytes_start(line, "<<<<<<<") || bytes_start(line, "|||||||") || bytes_start(line, "=======") ||
            bytes_start(line, ">>>>>>>"))
            return line.data;
    }
    return NULL;
}
