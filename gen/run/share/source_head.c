#include "run/share/source_head.h"

#include "base/hash.h"
#include "base/path.h"
#include "run/warm/protocol.h"

#include <stdlib.h>
#include <string.h>

// To get this many lines ahead, or any back, GCC writes a marker and not blank lines.
enum { LEAST_MARKED_GAP = 8 };

static Bytes span(const char *from, const char *to)
{
    return (Bytes){from, (size_t)(to - from)};
}

static const char *find(Bytes text, const char *part)
{
    return memmem(text.data, text.size, part, strlen(part));
}

static const char *after_blanks(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

// Whether it is one line to the preprocessor too, and joins no other.
static bool stands_alone(Bytes line)
{
    const Bytes text = line_trim(line);
    const char *carriage_return = memchr(line.data, '\r', line.size);
    return line.data[line.size - 1] == '\n' && !find(line, "?\?/") && !memchr(line.data, '\0', line.size) &&
           !(text.size && text.data[text.size - 1] == '\\') &&
           (!carriage_return || carriage_return[1] == '\n');
}

// Skips blanks and comments. `in_comment` carries over from line to line.
static const char *after_comments(const char *at, const char *end, bool *in_comment)
{
    for (;;) {
        if (*in_comment) {
            const char *close = find(span(at, end), "*/");
            if (!close)
                return end;
            at = close + 2;
        }
        at = after_blanks(at, end);
        *in_comment = bytes_start(span(at, end), "/*");
        if (!*in_comment)
            return bytes_start(span(at, end), "//") ? end : at;
        at += 2;
    }
}

// The end of the directive that is all of `text`, but for comments; NULL if it is no simple one.
static const char *directive_end(Bytes text, bool *includes)
{
    const char *end = text.data + text.size;
    const char *name = after_blanks(text.data + 1, end);
    const Bytes rest = span(name, end);
    *includes = bytes_start(rest, "include");
    if (bytes_start(rest, "define ") || bytes_start(rest, "undef "))
        return find(rest, "/*") || find(rest, "R\"") ? NULL : end;
    const char *open = *includes ? after_blanks(name + strlen("include"), end) : end;
    if (open == end || (*open != '"' && *open != '<'))
        return NULL;
    const char *close = memchr(open + 1, *open == '<' ? '>' : '"', (size_t)(end - open - 1));
    bool in_comment = false;
    if (!close || after_comments(close + 1, end, &in_comment) != end || in_comment)
        return NULL;
    return close + 1;
}

SourceHead source_head_read(Bytes source)
{
    SourceHead head = {.source = bytes_without_byte_order_mark(source)};
    Bytes rest = head.source;
    bool in_comment = false;
    for (size_t number = 1; rest.size; number++) {
        const Bytes line = line_next(&rest);
        if (!stands_alone(line))
            break;
        const Bytes text = line_trim(line);
        const char *end = text.data + text.size;
        const bool continues_comment = in_comment;
        const char *start = after_comments(text.data, end, &in_comment);
        if (start == end)
            continue;
        Directive directive = {.line = number};
        if (continues_comment || start != text.data || *start != '#' ||
            !(end = directive_end(text, &directive.includes)))
            break;
        directive.text = span(start, end);
        PUSH(&head.directives, directive);
    }
    return head;
}

static const char *marker(size_t line, const char *name, const char *flags)
{
    return str_format("# %zu \"%s\"%s\n", line, name, flags);
}

// The end of the first such line in `text`, or NULL.
static const char *after_line(Bytes text, const char *line)
{
    const char *found = find(text, str_concat("\n", line));
    return found ? found + 1 + strlen(line) : NULL;
}

static bool searches_folder(const Directive *directive)
{
    return directive->includes && directive->text.data[directive->text.size - 1] == '"';
}

bool source_head_searches_folder(const SourceHead *head, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (searches_folder(&head->directives.items[i]))
            return true;
    return false;
}

SharePoints source_head_points(const SourceHead *head, Bytes output, const char *name)
{
    const char *at = str_or(after_line(output, marker(1, name, "")), output.data);
    const char *hash = hash_list(LIST(""));
    const char *folder = str_copy(name, strlen(name) - strlen(path_name(name)));
    SharePoints points = {0};
    PUSH(&points, {hash, (size_t)(at - output.data), 0});
    EACH (directive, head->directives) {
        hash = hash_list(LIST(hash, hash_bytes(directive->text), searches_folder(directive) ? folder : ""));
        if (!directive->includes)
            continue;
        const char *back = marker(directive->line + 1, name, " 2");
        at = str_or(after_line(span(at, output.data + output.size), back), at);
        PUSH(&points, {hash, (size_t)(at - output.data), (size_t)(directive - head->directives.items) + 1});
    }
    return points;
}

// The comments stay, since the preprocessor may warn of them.
Bytes source_head_moved(const SourceHead *head, size_t count, size_t *fixed)
{
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add_bytes(&text, head->directives.items[i].text.data, head->directives.items[i].text.size);
        buffer_add_char(&text, '\n');
    }
    buffer_add(&text, HOLDING_LINE);
    *fixed = text.size;
    buffer_add(&text, "#line 1\n");
    const char *at = head->source.data;
    for (size_t i = 0; i < count; i++) {
        const Bytes moved = head->directives.items[i].text;
        buffer_add_bytes(&text, at, (size_t)(moved.data - at));
        at = moved.data + moved.size;
    }
    buffer_add_bytes(&text, at, (size_t)(head->source.data + head->source.size - at));
    return buffer_bytes(&text);
}

typedef struct {
    Pieces text;
    const char *alias, *name;
    size_t line; // of the source, at which the text stands
} Printer;

static void print(Printer *printer, Bytes held)
{
    pieces_add_replaced(&printer->text, held, printer->alias, printer->name);
}

static void move_to(Printer *printer, size_t line)
{
    if (line < printer->line || line >= printer->line + LEAST_MARKED_GAP)
        PUSH(&printer->text, bytes_of(marker(line, printer->name, "")));
    else
        for (size_t i = printer->line; i < line; i++)
            PUSH(&printer->text, bytes_of("\n"));
    printer->line = line;
}

// Takes a move off the start of `text`, which stands at `line`. Returns where that leads.
static size_t take_move(Bytes *text, size_t line, const char *name)
{
    Bytes rest = *text;
    const Bytes first = line_next(&rest);
    const size_t marked = bytes_start(first, "# ") ? strtoul(first.data + 2, NULL, 10) : 0;
    if (bytes_are(first, marker(marked, name, ""))) {
        *text = rest;
        return marked;
    }
    for (; bytes_start(*text, "\n"); line++)
        line_next(text);
    return line;
}

// `held` is the output for the moved directives. One that a guard skips has left nothing.
static bool restore_includes(Printer *printer, const SourceHead *head, size_t count, Bytes held)
{
    size_t line = take_move(&held, 1, printer->alias);
    while (held.size) {
        const char *back = marker(line + 1, printer->alias, " 2");
        const char *end = after_line(held, back);
        if (!end || !line || line > count)
            return false;
        move_to(printer, head->directives.items[line - 1].line);
        print(printer, span(held.data, end - strlen(back)));
        printer->line++;
        PUSH(&printer->text, bytes_of(marker(printer->line, printer->name, " 2")));
        held = span(end, held.data + held.size);
        line = take_move(&held, line + 1, printer->alias);
    }
    return true;
}

Bytes source_head_output(Bytes output)
{
    const char *line = strstr(output.data, HOLDING_LINE);
    return span(output.data, line && line > output.data && line[-1] == '\n' ? line : output.data);
}

bool source_head_restore(const SourceHead *head, size_t count, const char *alias, const char *name,
                         Bytes output, Pieces *restored)
{
    const char *holding = str_concat(HOLDING_LINE, marker(1, name, ""));
    const Bytes held = source_head_output(output);
    Bytes rest = span(held.data + held.size, output.data + output.size);
    if (!bytes_start(rest, holding))
        return false;
    rest = span(rest.data + strlen(holding), rest.data + rest.size);
    // A header that includes the source would have markers like its own.
    if (find(held, str_format(" \"%s\" 1", name)))
        return false;
    const char *start = after_line(held, marker(1, alias, ""));
    if (!start)
        return false;
    Printer printer = {.alias = alias, .name = name, .line = 1};
    print(&printer, span(held.data, start));
    if (!restore_includes(&printer, head, count, span(start, held.data + held.size)))
        return false;
    const size_t line = take_move(&rest, 1, name);
    if (line > 1)
        move_to(&printer, line);
    PUSH(&printer.text, rest);
    *restored = printer.text;
    EACH (piece, printer.text)
        if (find(*piece, ALIAS_MARK))
            return false;
    return true;
}
