#include "ptx/line_info.h"

#include "ptx/token.h"

#include <string.h>

enum { LINES_SEARCHED = 200, SHORTEST_TELLING_LINE = 12 };

// Moves `model` past the line that matches `line`, if one is near.
static Bytes past_match(Bytes model, Bytes line)
{
    Bytes rest = model;
    line = line_trim(line);
    for (size_t passed = 0; rest.size && passed < (line.size < SHORTEST_TELLING_LINE ? 1 : LINES_SEARCHED);
         passed++)
        if (bytes_equal(line_trim(line_next(&rest)), line))
            return rest;
    return model;
}

static void take_debug_lines(Bytes *model, const char *until, Buffer *waiting)
{
    while (model->size) {
        Bytes rest = *model;
        const Bytes line = line_next(&rest);
        if (model->data >= until && !line_is_debug(line))
            return;
        buffer_add_bytes(waiting, line.data, line_is_debug(line) ? line.size : 0);
        *model = rest;
        if (model->data == until)
            return;
    }
}

const char *line_info_transfer(Bytes edited, Bytes model)
{
    Buffer out = {0};
    Buffer waiting = {0};
    bool in_body = false;
    bool between_statements = false;
    while (edited.size) {
        Bytes line = line_next(&edited);
        if (line_is_debug(line))
            continue;
        take_debug_lines(&model, model.data, &waiting);
        const char *until = edited.size ? past_match(model, line).data : model.data + model.size;
        if (until > model.data)
            take_debug_lines(&model, until, &waiting);
        // The last line takes all that is left, just before its closing brace.
        const size_t head = !edited.size && waiting.size && line.size > 1 ? line.size - 1 : 0;
        buffer_add_bytes(&out, line.data, head);
        buffer_add(&out, head ? "\n" : "");
        if (between_statements || !edited.size) {
            buffer_add(&out, buffer_text(&waiting));
            waiting = (Buffer){0};
        }
        buffer_add_bytes(&out, line.data + head, line.size - head);
        for (Bytes token = token_next(&line); token.size; token = token_next(&line)) {
            in_body |= bytes_are(token, "{");
            between_statements = in_body && token.size == 1 && strchr(";{}:", *token.data);
        }
    }
    return buffer_text(&out);
}
