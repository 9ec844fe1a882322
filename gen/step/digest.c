#include "step/digest.h"

#include "base/file.h"
#include "base/hash.h"

#include <ctype.h>
#include <string.h>

#define PLACE_WORDS "__builtin_LINE __builtin_COLUMN __builtin_FILE __builtin_source_location source_location"

typedef struct {
    const char *at, *end;
    Buffer tokens;   // of all but the library
    StrList library; // hashes of its stretches
    StrList exact;   // hashes of the stretches between dead blocks, and their line counts
    const char *exact_from;
    Bytes file, file_written; // a line marker's name and flags
    bool spaced, has_working_folder;
    StrList place_words;
} Scanner;

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static const char *find(const char *from, const char *end, const char *text)
{
    const char *found = memmem(from, (size_t)(end - from), text, strlen(text));
    return found ? found : end;
}

static const char *line_end(const char *from, const char *end)
{
    const char *found = memchr(from, '\n', (size_t)(end - from));
    return found ? found : end;
}

// The standard library and CUDA's own. They are nine tenths of the text, and nobody edits their comments.
static bool is_library(Bytes file)
{
    return bytes_contain(file, "/include/c++/") || bytes_contain(file, "/include/cccl/") ||
           bytes_contain(file, "/include/cuda/std/") || bytes_contain(file, "/include/cuda/__");
}

// The quoted name and the flags of a line marker; empty if `line` is none or has none.
static Bytes marker_file(Bytes line)
{
    const char *quote = line.size > 2 && line.data[1] == ' ' && isdigit((unsigned char)line.data[2])
                            ? memchr(line.data, '"', line.size)
                            : NULL;
    return quote ? (Bytes){quote, line.size - (size_t)(quote - line.data)} : (Bytes){"", 0};
}

// The function in whose parameter list `at` stands, or NULL.
static const char *enclosing_function(const char *start, const char *at)
{
    size_t depth = 0;
    while (at > start && !strchr(";{}", *--at)) {
        depth += *at == ')';
        if (*at != '(' || depth-- > 0)
            continue;
        while (at > start && isspace((unsigned char)at[-1]))
            at--;
        const char *name_end = at;
        while (at > start && is_word_char(at[-1]))
            at--;
        return at < name_end ? str_copy(at, (size_t)(name_end - at)) : NULL;
    }
    return NULL;
}

// A library function with a place among its default arguments gets its caller's, so its name counts as a use.
static void scan_library(Scanner *scanner)
{
    const char *start = scanner->at;
    const char *at = start;
    while ((at = find(at, scanner->end, "\n# ")) < scanner->end) {
        at++;
        const Bytes file = marker_file((Bytes){at, (size_t)(line_end(at, scanner->end) - at)});
        if (file.size && !is_library(file))
            break;
    }
    static const char *const marks[] = {"source_location", "__builtin_LINE", "__builtin_COLUMN"};
    for (size_t i = 0; i < COUNT(marks); i++)
        for (const char *use = start; (use = find(use, at, marks[i])) < at; use++)
            if (use[strlen(marks[i])] != '"')
                list_add_unique(&scanner->place_words, enclosing_function(start, use));
    // Where the library's text falls among the user's tokens counts, too.
    ADD(&scanner->library, hash_bytes((Bytes){start, (size_t)(at - start)}));
    buffer_add_char(&scanner->tokens, '\n');
    scanner->at = at;
}

// The end of the "#endif" line that closes the "#if 0" at `at`; NULL if the block is not simply dead.
static const char *dead_block_end(const char *at, const char *end)
{
    size_t depth = 0;
    for (const char *start = at; at < end; at = find(at, end, "\n#") + 1) {
        const Bytes line = {at, (size_t)(line_end(at, end) - at)};
        depth += bytes_start(line, "#if");
        if (bytes_start(line, "#endif") && --depth == 0)
            return find(start, at, "R\"") < at ? NULL : at + line.size;
        if (bytes_start(line, "#el") && depth == 1)
            return NULL;
    }
    return NULL;
}

static void scan_directive(Scanner *scanner)
{
    const Bytes line = {scanner->at, (size_t)(line_end(scanner->at, scanner->end) - scanner->at)};
    const char *dead_end = bytes_are(line, "#if 0") ? dead_block_end(line.data, scanner->end) : NULL;
    scanner->at = dead_end ? dead_end : line.data + line.size;
    if (dead_end) {
        size_t lines = 0;
        for (const char *c = line.data; c < dead_end; c++)
            lines += *c == '\n';
        ADD(&scanner->exact,
            hash_bytes((Bytes){scanner->exact_from, (size_t)(line.data - scanner->exact_from)}),
            str_format("%zu", lines));
        scanner->exact_from = dead_end;
    } else if (marker_file(line).size) {
        scanner->file = marker_file(line);
        // gcc names the working folder under -g, also when a wrapper script adds that flag.
        scanner->has_working_folder |= bytes_contain(scanner->file, "//\"");
        if (is_library(scanner->file)) {
            scanner->at = line.data;
            scan_library(scanner);
        }
    } else if (line.size < 3 || line.data[1] != ' ' || !isdigit((unsigned char)line.data[2])) {
        buffer_format(&scanner->tokens, "\n%.*s\n", (int)line.size, line.data);
    }
}

static const char *literal_end(const char *at, const char *end, bool raw)
{
    const char *open = raw ? memchr(at, '(', (size_t)(line_end(at, end) - at)) : NULL;
    if (open) {
        const char *closing = str_format(")%.*s\"", (int)(open - at - 1), at + 1);
        const char *found = find(open, end, closing);
        return found < end ? found + strlen(closing) : end;
    }
    const char quote = *at++;
    while (at < end && *at != quote && *at != '\n')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end && *at == quote ? at + 1 : at;
}

static const char *token_end(const char *at, const char *end)
{
    const char *start = at;
    const bool is_number = isdigit((unsigned char)*at);
    while (at < end && (is_word_char(*at) || (is_number && (*at == '.' || *at == '\''))))
        at++;
    if (at < end && (*at == '"' || *at == '\''))
        return literal_end(at, end,
                           *at == '"' && at > start &&
                               str_among(str_copy(start, (size_t)(at - start)), "R LR uR UR u8R"));
    if (at > start)
        return at;
    if (at + 1 < end && *at == '/' && (at[1] == '/' || at[1] == '*')) {
        const char *last = at[1] == '/' ? line_end(at, end) : find(at + 2, end, "*/") + 1;
        return last < end ? last + 1 : end;
    }
    return at + 1;
}

static bool could_join(char left, char right)
{
    static const char signs[] = "+-*/%&|^<>=!:.#[]";
    const bool left_word = is_word_char(left) || left == '"' || left == '\'' || left == '.';
    const bool right_word = is_word_char(right) || right == '"' || right == '\'' || right == '.';
    return (left_word && right_word) || (strchr(signs, left) && strchr(signs, right));
}

static bool same_file(Bytes a, Bytes b)
{
    const char *a_end = memrchr(a.data, '"', a.size);
    const char *b_end = memrchr(b.data, '"', b.size);
    if (!a_end || !b_end)
        return a_end == b_end;
    // Of the flags, only "system header" lasts beyond the marker.
    return bytes_equal((Bytes){a.data, (size_t)(a_end - a.data)},
                       (Bytes){b.data, (size_t)(b_end - b.data)}) &&
           !memchr(a_end, '3', a.size - (size_t)(a_end - a.data)) ==
               !memchr(b_end, '3', b.size - (size_t)(b_end - b.data));
}

static void scan_token(Scanner *scanner)
{
    Buffer *tokens = &scanner->tokens;
    if (scanner->file.data != scanner->file_written.data &&
        !same_file(scanner->file, scanner->file_written)) {
        const char *quote = memrchr(scanner->file.data, '"', scanner->file.size);
        buffer_format(
            tokens, "\n%s%s\n", hash_bytes((Bytes){scanner->file.data, (size_t)(quote - scanner->file.data)}),
            memchr(quote, '3', scanner->file.size - (size_t)(quote - scanner->file.data)) ? "s" : "");
    }
    scanner->file_written = scanner->file;
    if (scanner->spaced && tokens->size && could_join(tokens->data[tokens->size - 1], *scanner->at))
        buffer_add_char(tokens, ' ');
    const char *end = token_end(scanner->at, scanner->end);
    buffer_add_bytes(tokens, scanner->at, (size_t)(end - scanner->at));
    scanner->at = end;
    scanner->spaced = false;
}

static bool uses_word(Bytes text, const char *word)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = find(at, end, word)) < end; at++)
        if ((at == text.data || !is_word_char(at[-1])) && !is_word_char(at[strlen(word)]))
            return true;
    return false;
}

Digest digest_source(Bytes text)
{
    Scanner scanner = {.at = text.data,
                       .end = text.data + text.size,
                       .exact_from = text.data,
                       .file = {"", 0},
                       .file_written = {"", 0},
                       .place_words = list_split(PLACE_WORDS, " ")};
    while (scanner.at < scanner.end) {
        if (isspace((unsigned char)*scanner.at)) {
            scanner.spaced = true;
            scanner.at++;
        } else if (*scanner.at == '#' && (scanner.at == text.data || scanner.at[-1] == '\n')) {
            scan_directive(&scanner);
        } else {
            scan_token(&scanner);
        }
    }
    ADD(&scanner.exact, hash_bytes((Bytes){scanner.exact_from, (size_t)(scanner.end - scanner.exact_from)}));
    ADD(&scanner.library, hash_bytes(buffer_bytes(&scanner.tokens)));
    Digest digest = {hash_list(scanner.exact), hash_list(scanner.library), scanner.has_working_folder};
    // Nobody reaches source_location::current without naming the class.
    EACH (word, scanner.place_words)
        digest.places_matter |=
            !str_equal(*word, "current") && uses_word(buffer_bytes(&scanner.tokens), *word);
    return digest;
}

bool digest_files(StrList sources, Digest *digest)
{
    *digest = (Digest){"", "", false};
    EACH (source, sources) {
        Bytes text;
        if (!file_load(*source, &text))
            return false;
        const Digest next = digest_source(text);
        *digest = (Digest){str_concat(digest->exact, next.exact), str_concat(digest->tokens, next.tokens),
                           digest->places_matter || next.places_matter};
    }
    return true;
}

const char *digest_key(Digest digest)
{
    return digest.places_matter ? digest.exact : digest.tokens;
}
