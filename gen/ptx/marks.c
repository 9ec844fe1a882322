#include "ptx/marks.h"

#include <string.h>

static const char *const openings[] = {
    [MARK_KEPT] = "// cuninja: kept over a source change",
    [MARK_STALE] = "// cuninja: stale, made on ",
    [MARK_REPLACES] = "// cuninja: replaces the pin of ",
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

const char *conflict_marker(Bytes text)
{
    while (text.size) {
        const Bytes line = line_next(&text);
        if (bytes_start(line, "<<<<<<<") || bytes_start(line, "|||||||") || bytes_start(line, "=======") ||
            bytes_start(line, ">>>>>>>"))
            return line.data;
    }
    return NULL;
}
