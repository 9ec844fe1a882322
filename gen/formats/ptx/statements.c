#include "formats/ptx/statements.h"

#include "formats/ptx/token.h"

#include <string.h>

static const char *end_of(Bytes text)
{
    return text.data + text.size;
}

static Bytes peek(Bytes rest)
{
    return token_next(&rest);
}

static bool is_among(Bytes word, const char *words)
{
    while (*words) {
        const size_t size = strcspn(words, " ");
        if (bytes_equal(word, (Bytes){words, size}))
            return true;
        words += size + strspn(words + size, " ");
    }
    return false;
}

Bytes opcode_mnemonic(Bytes opcode)
{
    size_t size = 0;
    while (size < opcode.size && (size == 0 || opcode.data[size] != '.'))
        size++;
    return (Bytes){opcode.data, size};
}

Bytes modifier_next(Bytes *rest)
{
    const Bytes part = opcode_mnemonic(*rest);
    *rest = bytes_between(end_of(part), end_of(*rest));
    return part;
}

bool opcode_among(Bytes opcode, const char *mnemonics)
{
    return is_among(opcode_mnemonic(opcode), mnemonics);
}

// Past the guard, and through the "::" of a modifier such as .L2::128B.
static Bytes opcode_of(Bytes text)
{
    Bytes opcode = token_next(&text);
    if (bytes_are(opcode, "@")) {
        if (bytes_are(token_next(&text), "!"))
            token_next(&text);
        opcode = token_next(&text);
    }
    while (bytes_start(text, "::")) {
        text = bytes_between(text.data + 2, end_of(text));
        opcode = bytes_between(opcode.data, end_of(token_next(&text)));
    }
    return opcode;
}

// Takes all up to a semicolon. Where that was forgotten, it stops before the brace that ends the block.
static const char *take_through_semicolon(Bytes *rest)
{
    const char *end = rest->data;
    size_t depth = 0;
    for (;;) {
        Bytes after = *rest;
        const Bytes token = token_next(&after);
        if (!token.size || (*token.data == '}' && !depth))
            return end;
        *rest = after;
        end = end_of(token);
        if (*token.data == '{')
            depth++;
        else if (*token.data == '}')
            depth--;
        else if (*token.data == ';' && !depth)
            return end;
    }
}

RawStatement piece_next(Bytes *rest)
{
    Bytes after = *rest;
    const Bytes first = token_next(&after);
    const Bytes no_opcode = {first.data, 0};
    if (!first.size || bytes_are(first, "}")) {
        *rest = after;
        return (RawStatement){STATEMENT_CLOSE, first, no_opcode};
    }
    if (bytes_are(first, "{")) {
        *rest = after;
        return (RawStatement){STATEMENT_OPEN, first, no_opcode};
    }
    const Bytes second = token_next(&after);
    if (bytes_are(second, ":") && !bytes_start(after, ":")) {
        *rest = after;
        return (RawStatement){STATEMENT_LABEL, bytes_between(first.data, end_of(second)), no_opcode};
    }
    const Bytes text = bytes_between(first.data, take_through_semicolon(rest));
    const Bytes opcode = opcode_of(text);
    if (opcode_among(opcode, ".reg .local .shared .param .const .global"))
        return (RawStatement){STATEMENT_DECLARATION, text, opcode};
    return (RawStatement){STATEMENT_INSTRUCTION, text, opcode};
}

// Takes `piece` off `rest`, with what comes before it and any comment that ends its line.
static void add(Listing *listing, Bytes *rest, RawStatement piece)
{
    const char *end = end_of(piece.text);
    Bytes after = bytes_between(end, end_of(*rest));
    const Bytes next = token_next_any(&after);
    if (token_is_comment(next) && !memchr(end, '\n', (size_t)(next.data - end)))
        end = end_of(next);
    PUSH(&listing->statements, {.kind = piece.kind,
                                .index = listing->statements.count,
                                .lead = bytes_between(rest->data, piece.text.data),
                                .text = bytes_between(piece.text.data, end),
                                .opcode = piece.opcode});
    *rest = bytes_between(end, end_of(*rest));
}

// Through the parameters, or the name if there are none.
static RawStatement heading_of(Bytes rest)
{
    const char *start = peek(rest).data;
    const char *end = start;
    size_t depth = 0;
    bool has_name = false;
    for (Bytes token = token_next(&rest); token.size && *token.data != '{'; token = token_next(&rest)) {
        if (has_name && !depth && *token.data == '.')
            break;
        if (*token.data == '(')
            depth++;
        else if (*token.data == ')' && depth)
            depth--;
        else if (!depth && token_is_name(token))
            has_name = true;
        end = end_of(token);
    }
    return (RawStatement){STATEMENT_HEADING, bytes_between(start, end), {start, 0}};
}

static RawStatement directive_of(Bytes rest)
{
    const Bytes first = token_next(&rest);
    const char *end = end_of(first);
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        if (*token.data == '.' || *token.data == '{')
            break;
        end = end_of(token);
    }
    return (RawStatement){STATEMENT_DIRECTIVE, bytes_between(first.data, end), first};
}

static RawStatement body_statement_of(Bytes rest)
{
    RawStatement piece = piece_next(&rest);
    if (piece.kind != STATEMENT_OPEN)
        return piece;
    piece.kind = STATEMENT_BLOCK;
    for (size_t depth = 1; depth;) {
        const RawStatement inner = piece_next(&rest);
        if (!inner.text.size)
            break;
        if (inner.kind == STATEMENT_OPEN)
            depth++;
        else if (inner.kind == STATEMENT_CLOSE)
            depth--;
        piece.text = bytes_between(piece.text.data, end_of(inner.text));
    }
    return piece;
}

Listing statements_split(Bytes function)
{
    Listing listing = {0};
    Bytes rest = function.size ? function : bytes_of("");
    add(&listing, &rest, heading_of(rest));
    while (peek(rest).size && !bytes_are(peek(rest), "{"))
        add(&listing, &rest, directive_of(rest));
    add(&listing, &rest, (RawStatement){STATEMENT_OPEN, peek(rest), {rest.data, 0}});
    RawStatement piece = body_statement_of(rest);
    while (piece.kind != STATEMENT_CLOSE) {
        add(&listing, &rest, piece);
        piece = body_statement_of(rest);
    }
    piece.text = bytes_between(piece.text.data, end_of(rest));
    add(&listing, &rest, piece);
    return listing;
}
