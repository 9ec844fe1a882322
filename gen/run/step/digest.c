#include "run/step/digest.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "formats/system_headers.h"
#include "model/toolchain/quirks.h"

#include <ctype.h>
#include <string.h>

#define PLACE_WORDS "__builtin_LINE __builtin_COLUMN __builtin_FILE __builtin_source_location source_location"

static const char *const place_marks[] = {"source_location", "__builtin_LINE", "__builtin_COLUMN"};

typedef struct {
    const char *start, *at, *end;
    const char *next_marks[COUNT(place_marks)]; // where each stands next, or did before; NULL at first
    Buffer tokens;                              // of all but the library
    StrList library;                            // hashes of its stretches
    StrList exact; // hashes of the stretches between dead blocks, and their line counts
    const char *exact_from;
    StrList portable;     // hashes of the stretches of `tokens` between the names of files
    size_t portable_from; // in `tokens`
    LineMarker file, file_written;
    bool spaced, after_number;
    bool compiler_records_places;
    StrList place_words;
} TokenScanner;

// A backslash starts a universal character name.
static inline bool is_word_char(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || c == '\\' || (unsigned char)c >= 0x80;
}

static const char *find(const char *from, const char *end, const char *text)
{
    const char *found = memmem(from, (size_t)(end - from), text, strlen(text));
    return found ? found : end;
}

// The same up to the end of a text, which a NUL follows. It is several times as fast.
static const char *find_to_end(const char *from, const char *end, const char *text)
{
    for (; from < end; from += strlen(from) + 1) {
        const char *found = strstr(from, text);
        if (found)
            return found;
    }
    return end;
}

static const char *line_end(const char *from, const char *end)
{
    const char *found = memchr(from, '\n', (size_t)(end - from));
    return found ? found : end;
}

// The standard library and CUDA's own. They are nine tenths of the text, and nobody edits their comments.
static bool is_library(Bytes file)
{
    static const char *const folders[] = {"/include/c++/", "/include/cccl/", "/include/cuda/std/",
                                          "/include/cuda/__"};
    const char *end = file.data + file.size;
    for (const char *at = file.data; (at = memchr(at, '/', (size_t)(end - at))); at++)
        for (size_t i = 0; i < COUNT(folders) && end - at > 1 && at[1] == 'i'; i++)
            if (bytes_start(bytes_between(at, end), folders[i]))
                return true;
    return false;
}

// The function in whose parameter list `at` stands, or NULL.
static const char *enclosing_function(const char *start, const char *at)
{
    size_t depth = 0;
    while (at > start && !strchr(";{}", *--at)) {
        if (*at == ')')
            depth++;
        if (*at != '(' || depth-- > 0)
            continue;
        while (at > start && isspace((unsigned char)at[-1]))
            at--;
        const char *name_end = at;
        while (at > start && is_word_char(at[-1]))
            at--;
        if (at < name_end)
            return str_copy(at, (size_t)(name_end - at));
        return NULL;
    }
    return NULL;
}

// A library function with a place among its default arguments gets its caller's, so its name counts as a use.
static void scan_library(TokenScanner *scanner)
{
    const char *start = scanner->at;
    const char *at = start;
    Bytes last_file = scanner->file.name;
    while ((at = next_directive(at, scanner->end)) < scanner->end) {
        const Bytes file = line_marker_parse(bytes_between(at, line_end(at, scanner->end))).name;
        if (file.size && !bytes_equal(file, last_file) && !is_library(file))
            break;
        last_file = file;
    }
    for (size_t i = 0; i < COUNT(place_marks); i++) {
        const char *use = scanner->next_marks[i];
        if (!use || use < start)
            use = find_to_end(start, scanner->end, place_marks[i]);
        for (; use < at; use = find_to_end(use + 1, scanner->end, place_marks[i]))
            if (use[strlen(place_marks[i])] != '"')
                list_add_unique(&scanner->place_words, enclosing_function(start, use));
        scanner->next_marks[i] = use;
    }
    // Where the library's text falls among the user's tokens counts, too.
    ADD(&scanner->library, hash_bytes(bytes_between(start, at)));
    buffer_add_char(&scanner->tokens, '\n');
    scanner->at = at;
}

// The end of the "#endif" line that closes the "#if 0" at `at`; NULL if the block is not simply dead.
static const char *dead_block_end(const char *at, const char *end)
{
    size_t depth = 0;
    for (const char *start = at; at < end; at = next_directive(at, end)) {
        const Bytes line = bytes_between(at, line_end(at, end));
        if (bytes_start(line, "#if"))
            depth++;
        if (bytes_start(line, "#endif") && --depth == 0) {
            const bool has_raw_string = find(start, at, "R\"") < at;
            if (has_raw_string)
                return NULL;
            return at + line.size;
        }
        if (bytes_start(line, "#el") && depth == 1)
            return NULL;
    }
    return NULL;
}

static void skip_dead_block(TokenScanner *scanner, const char *dead_end)
{
    size_t lines = 0;
    for (const char *c = scanner->at; c < dead_end; c++)
        if (*c == '\n')
            lines++;
    ADD(&scanner->exact, hash_bytes(bytes_between(scanner->exact_from, scanner->at)),
        str_format("%zu", lines));
    scanner->at = scanner->exact_from = dead_end;
}

static bool starts_line(const TokenScanner *scanner)
{
    const char *at = scanner->at;
    while (at > scanner->start && isblank((unsigned char)at[-1]))
        at--;
    return at == scanner->start || at[-1] == '\n';
}

static void scan_directive(TokenScanner *scanner)
{
    const Bytes line = bytes_between(scanner->at, line_end(scanner->at, scanner->end));
    if (bytes_are(line, "#if 0")) {
        const char *dead_end = dead_block_end(line.data, scanner->end);
        if (dead_end) {
            skip_dead_block(scanner, dead_end);
            return;
        }
    }
    const LineMarker file = line_marker_parse(line);
    if (file.name.size) {
        scanner->file = file;
        if (marker_shows_recorded_places(line))
            scanner->compiler_records_places = true;
    }
    if (is_library(file.name)) {
        scan_library(scanner);
        return;
    }
    if (!line_is_marker(line))
        buffer_format(&scanner->tokens, "\n%.*s\n", (int)line.size, line.data);
    scanner->at += line.size;
}

// Past the first `closing` from `at` on.
static const char *end_of(const char *at, const char *end, const char *closing)
{
    const char *found = find(at, end, closing);
    if (found < end)
        return found + strlen(closing);
    return end;
}

static const char *word_end(const char *at, const char *end)
{
    while (at < end && is_word_char(*at))
        at++;
    return at;
}

static const char *quoted_end(const char *at, const char *end)
{
    const char quote = *at++;
    for (; at < end && *at != '\n'; at++) {
        if (*at == quote)
            return at + 1;
        if (*at == '\\' && at + 1 < end)
            at++;
    }
    return at;
}

static const char *literal_end(Bytes prefix, const char *quote, const char *end)
{
    if (*quote == '"' && prefix.size && str_among(str_copy(prefix.data, prefix.size), "R LR uR UR u8R")) {
        const char *open = memchr(quote, '(', (size_t)(line_end(quote, end) - quote));
        if (open)
            return end_of(open, end, str_format(")%.*s\"", (int)(open - quote - 1), quote + 1));
    }
    return quoted_end(quote, end);
}

// Whether the preprocessor takes `next` into a number that ends in `last`. So 0xFE+1 is one token.
static bool continues_number(char last, char next)
{
    return is_word_char(next) || next == '.' || ((next == '+' || next == '-') && strchr("eEpP", last));
}

static const char *number_end(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        const bool separates_digits = *at == '\'' && at + 1 < end && is_word_char(at[1]);
        if (!separates_digits && !continues_number(at[-1], *at))
            break;
    }
    return at;
}

const char *source_token_end(const char *start, const char *end)
{
    if (isdigit((unsigned char)*start))
        return number_end(start, end);
    const char *at = word_end(start, end);
    if (at < end && (*at == '"' || *at == '\''))
        return word_end(literal_end(bytes_between(start, at), at, end), end);
    if (at > start)
        return at;
    if (*at == '/' && bytes_start(bytes_between(at, end), "//"))
        return end_of(at, end, "\n");
    if (*at == '/' && bytes_start(bytes_between(at, end), "/*"))
        return end_of(at + 2, end, "*/");
    return at + 1;
}

// Prefixes and suffixes join literals, and a dot joins digits.
static bool joins_words(char c)
{
    return is_word_char(c) || c == '"' || c == '\'' || c == '.';
}

// Which signs join depends on the dialect (<=>, <<<, digraphs, trigraphs), so any two of these are taken to.
static bool joins_signs(char c)
{
    return strchr("+-*/%&|^<>=!?:.#[]", c) != NULL;
}

static bool space_separates(const TokenScanner *scanner)
{
    if (!scanner->tokens.size)
        return false;
    const char last = scanner->tokens.data[scanner->tokens.size - 1];
    const char next = *scanner->at;
    return (scanner->after_number && continues_number(last, next)) ||
           (joins_words(last) && joins_words(next)) || (joins_signs(last) && joins_signs(next));
}

// Adds to `tokens` what depends on where the files lie.
static void write_path(TokenScanner *scanner, Bytes text)
{
    const Bytes tokens = buffer_bytes(&scanner->tokens);
    ADD(&scanner->portable,
        hash_bytes(bytes_between(tokens.data + scanner->portable_from, tokens.data + tokens.size)));
    buffer_add_bytes(&scanner->tokens, text.data, text.size);
    scanner->portable_from = scanner->tokens.size;
}

static void write_file_change(TokenScanner *scanner)
{
    const LineMarker file = scanner->file;
    const LineMarker written = scanner->file_written;
    if (file.name.data == written.name.data)
        return;
    if (file.is_system != written.is_system || !bytes_equal(file.name, written.name))
        write_path(scanner,
                   bytes_of(str_format("\n%s%s\n", hash_bytes(file.name), file.is_system ? "s" : "")));
    scanner->file_written = file;
}

static void scan_token(TokenScanner *scanner)
{
    write_file_change(scanner);
    if (scanner->spaced && space_separates(scanner))
        buffer_add_char(&scanner->tokens, ' ');
    const char *end = source_token_end(scanner->at, scanner->end);
    scanner->after_number = isdigit((unsigned char)*scanner->at);
    // What __FILE__ gives is the name in the last marker.
    if (*scanner->at == '"' && bytes_equal(bytes_between(scanner->at, end), scanner->file.name)) {
        const char *slash = memrchr(scanner->at, '/', (size_t)(end - scanner->at));
        const char *name = slash ? slash + 1 : scanner->at + 1;
        write_path(scanner, bytes_between(scanner->at, name));
        scanner->at = name;
    }
    buffer_add_bytes(&scanner->tokens, scanner->at, (size_t)(end - scanner->at));
    scanner->spaced = false;
    scanner->at = end;
}

static bool uses_word(Bytes text, const char *word)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = find_to_end(at, end, word)) < end; at++)
        if ((at == text.data || !is_word_char(at[-1])) && !is_word_char(at[strlen(word)]))
            return true;
    return false;
}

Digest digest_source(Bytes text)
{
    TokenScanner scanner = {.start = text.data,
                            .at = text.data,
                            .end = text.data + text.size,
                            .exact_from = text.data,
                            .file = {{"", 0}, false},
                            .file_written = {{"", 0}, false},
                            .place_words = list_split(PLACE_WORDS, " ")};
    while (scanner.at < scanner.end) {
        if (isspace((unsigned char)*scanner.at)) {
            scanner.spaced = true;
            scanner.at++;
        } else if (*scanner.at == '#' && starts_line(&scanner)) {
            scan_directive(&scanner);
        } else {
            scan_token(&scanner);
        }
    }
    ADD(&scanner.exact, hash_bytes(bytes_between(scanner.exact_from, scanner.end)));
    write_path(&scanner, bytes_of(""));
    list_extend(&scanner.portable, scanner.library);
    ADD(&scanner.library, hash_bytes(buffer_bytes(&scanner.tokens)));
    Digest digest = {hash_list(scanner.exact), hash_list(scanner.library), scanner.compiler_records_places,
                     hash_list(scanner.portable)};
    // Nobody reaches source_location::current without naming the class.
    EACH (word, scanner.place_words) {
        if (str_equal(*word, "current") || !uses_word(buffer_bytes(&scanner.tokens), *word))
            continue;
        digest.places_matter = true;
        digest.portable = digest.exact;
    }
    return digest;
}

bool digest_files(StrList sources, Digest *digest)
{
    *digest = (Digest){"", "", false, ""};
    EACH (source, sources) {
        Bytes text;
        if (!file_map(*source, &text))
            return fail_system("cannot read %s", *source);
        const Digest next = digest_source(text);
        *digest = (Digest){str_concat(digest->exact, next.exact), str_concat(digest->tokens, next.tokens),
                           digest->places_matter || next.places_matter,
                           str_concat(digest->portable, next.portable)};
    }
    return true;
}

const char *digest_key(Digest digest)
{
    return digest.places_matter ? digest.exact : digest.tokens;
}
