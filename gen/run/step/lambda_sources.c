#include "run/step/lambda_sources.h"

#include "base/file.h"
#include "base/hash.h"
#include "edits/changes/dependencies.h"
#include "formats/ptx/marks.h"
#include "formats/system_headers.h"
#include "run/step/digest.h"

#include <ctype.h>
#include <string.h>

// A function, class or variable at namespace scope.
typedef struct {
    Buffer tokens;
    StrList names; // any of which may be its own, as a mangled name spells them
    bool has_lambda, is_operator;
    bool is_system; // all its tokens so far are from system headers
    bool opens_scope, is_past_heading;
} Definition;

typedef VEC(Definition) Definitions;

typedef struct {
    Bytes rest;
    LineMarker marker; // the last
    Bytes last, before_last;
} TokenReader;

static void read_directive(TokenReader *reader)
{
    const LineMarker marker = line_marker_parse(line_trim(line_next(&reader->rest)));
    if (marker.name.size)
        reader->marker = marker;
}

// Empty at the end.
static Bytes next_token(TokenReader *reader)
{
    Bytes *rest = &reader->rest;
    while (rest->size) {
        if (*rest->data == '#') {
            read_directive(reader);
            continue;
        }
        const Bytes token = {rest->data,
                             (size_t)(source_token_end(rest->data, rest->data + rest->size) - rest->data)};
        *rest = (Bytes){token.data + token.size, rest->size - token.size};
        if (!isspace((unsigned char)*token.data) && !(*token.data == '/' && token.size > 1))
            return token;
    }
    return *rest;
}

static bool is_word(Bytes token)
{
    return token.size && (isalnum((unsigned char)*token.data) || *token.data == '_');
}

// Any other bracket is a subscript, or gives an array's size.
static bool starts_lambda(Bytes token, Bytes last)
{
    return bytes_are(token, "[") && (bytes_are(last, "return") || !is_word(last));
}

// What `__FILE__` and a `__LINE__` after it give, as in a macro that checks for errors.
static bool is_place(const TokenReader *reader, Bytes token)
{
    return bytes_equal(token, reader->marker.name) ||
           (isdigit((unsigned char)*token.data) && bytes_equal(reader->before_last, reader->marker.name));
}

static void read_heading(Definition *definition, const TokenReader *reader, Bytes token)
{
    const Bytes last = reader->last;
    if (is_word(last) && strchr("(<={:", *token.data))
        ADD(&definition->names, str_format("%zu%.*s", last.size, (int)last.size, last.data));
    definition->is_operator |= bytes_are(token, "operator");
    definition->opens_scope |=
        bytes_are(token, "namespace") || (bytes_are(token, "{") && bytes_are(reader->before_last, "extern"));
}

static void add_token(Definition *definition, const TokenReader *reader, Bytes token)
{
    if (!definition->is_past_heading)
        read_heading(definition, reader, token);
    // A system header's macro may differ between machines, so it is no part of the user's definition.
    if (definition->is_system && !reader->marker.is_system) {
        definition->is_system = definition->has_lambda = false;
        definition->tokens = (Buffer){0};
    }
    if (reader->marker.is_system != definition->is_system || is_place(reader, token))
        return;
    definition->has_lambda |= starts_lambda(token, reader->last);
    buffer_add_bytes(&definition->tokens, token.data, token.size);
    buffer_add_char(&definition->tokens, ' ');
}

// After a member's initialiser in braces, the constructor goes on.
static bool is_continued(TokenReader reader)
{
    const Bytes next = next_token(&reader);
    return bytes_are(next, "{") || bytes_are(next, ",");
}

static Definitions definitions_with_lambdas(Bytes source)
{
    Definitions found = {0};
    Definition definition = {.is_system = true};
    TokenReader reader = {source, .marker.name = bytes_of("\"\""), .last = bytes_of(""),
                          .before_last = bytes_of("")};
    size_t depth = 0;
    for (Bytes token = next_token(&reader); token.size; token = next_token(&reader)) {
        const char sign = *token.data;
        add_token(&definition, &reader, token);
        reader.before_last = reader.last;
        reader.last = token;
        const bool enters_scope = sign == '{' && !depth && definition.opens_scope;
        definition.is_past_heading |= sign == '{' && !depth;
        if (strchr("{(", sign) && !enters_scope)
            depth++;
        else if (strchr("})", sign) && depth)
            depth--;
        if (depth || !(enters_scope || sign == ';' || (sign == '}' && !is_continued(reader))))
            continue;
        if (definition.has_lambda)
            PUSH(&found, definition);
        definition = (Definition){.is_system = true};
    }
    return found;
}

static bool is_named_in(const Definition *definition, const char *symbol)
{
    EACH (name, definition->names)
        if (strstr(symbol, *name))
            return true;
    return false;
}

// Where no name of the user's tells, all of theirs count, and those that it names in system headers.
static const char *digest_for(Definitions definitions, const char *symbol)
{
    StrList all = {0};
    StrList chosen = {0};
    bool is_named = false;
    EACH (definition, definitions) {
        if (!definition->is_system || is_named_in(definition, symbol))
            ADD(&all, buffer_text(&definition->tokens));
        if (definition->is_system)
            continue;
        is_named |= is_named_in(definition, symbol);
        if (definition->is_operator || is_named_in(definition, symbol))
            ADD(&chosen, LAST(all));
    }
    return hash_name(hash_list(is_named ? chosen : all));
}

const char *lambda_source_digest(Bytes source, const char *symbol)
{
    return digest_for(definitions_with_lambdas(source), symbol);
}

bool lambda_sources_mark(const char *ptx_path, const char *source_path)
{
    const char *ptx = str_or(file_text(ptx_path), "");
    const PtxModule *module = str_ends(ptx, "\n") ? ptx_parse(ptx_path, ptx) : NULL;
    const StrList twins = module ? lambdas_with_twins(module) : (StrList){0};
    Bytes source;
    if (!twins.count)
        return true;
    if (!file_load(source_path, &source))
        return false;
    const Definitions definitions = definitions_with_lambdas(source);
    Buffer marked = {0};
    buffer_add(&marked, ptx);
    EACH (symbol, twins)
        buffer_add(&marked, mark_line(MARK_LAMBDA_SOURCE,
                                      str_format("%s %s", digest_for(definitions, *symbol), *symbol)));
    return file_write(ptx_path, buffer_bytes(&marked));
}
