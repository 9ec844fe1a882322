#include "formats/ptx/declaration.h"

#include "formats/ptx/token.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { BITS_IN_BYTE = 8, DECIMAL = 10, MOST_SPELLED_OUT = 1024 };

// What comes before the names: linkage, state space, attributes, alignment and type.
typedef struct {
    PtxVariable common;
    size_t type_size, lanes;
    bool is_pointer; // what follows describes the memory pointed at
    bool awaits_alignment;
} Specifiers;

// A name with its dimensions and initial value.
typedef struct {
    Bytes name, text;
    size_t elements;
    size_t repeats; // the N of name<N>, or 0
} Declarator;

static Bytes peek(Bytes rest)
{
    return token_next(&rest);
}

static size_t number_in(Bytes token)
{
    return strtoull(token.data, NULL, 0);
}

// As in u8, f32, bf16 and f16x2; 0 for any other word.
static size_t size_of_type(const char *word)
{
    const size_t letters = strspn(word, "bfsu");
    if (!letters || !isdigit((unsigned char)word[letters]))
        return 0;
    char *rest = NULL;
    const size_t size = strtoul(word + letters, &rest, DECIMAL) / BITS_IN_BYTE;
    return *rest == 'x' ? size * strtoul(rest + 1, NULL, DECIMAL) : size;
}

static void read_specifier(Specifiers *specifiers, const char *word)
{
    PtxVariable *common = &specifiers->common;
    if (specifiers->is_pointer)
        return;
    if (specifiers->awaits_alignment)
        common->alignment = number_in(bytes_of(word));
    else if (str_among(word, "global const shared local param tex"))
        common->space = word;
    else if (str_among(word, "texref samplerref surfref"))
        common->opaque_type = word;
    else if (str_among(word, "v2 v4 v8"))
        specifiers->lanes = number_in(bytes_of(word + 1));
    else if (size_of_type(word))
        specifiers->type_size = size_of_type(word);
    common->is_extern |= str_equal(word, "extern");
    common->is_managed |= str_equal(word, "managed");
    specifiers->is_pointer = str_equal(word, "ptr");
    specifiers->awaits_alignment = str_equal(word, "align");
}

static Specifiers read_specifiers(Bytes *rest)
{
    Specifiers specifiers = {.lanes = 1};
    for (Bytes token = peek(*rest); token.size && !token_is_identifier(token); token = peek(*rest)) {
        const StrList words = token_words(token_next(rest));
        EACH (word, words)
            read_specifier(&specifiers, *word);
    }
    return specifiers;
}

// Ends before the comma, semicolon or parenthesis that follows it.
static Declarator read_declarator(Bytes *rest)
{
    Declarator declarator = {.name = token_next(rest), .elements = 1};
    size_t depth = 0;
    size_t outermost_values = 1;
    bool is_unsized = false;
    bool in_value = false;
    for (Bytes token = peek(*rest); token.size && (depth || !strchr(",;)", *token.data));
         token = peek(*rest)) {
        token_next(rest);
        in_value |= *token.data == '=';
        if (strchr("{(", *token.data))
            depth++;
        else if (strchr("})", *token.data) && depth)
            depth--;
        else if (*token.data == ',' && depth == 1)
            outermost_values++;
        else if (*token.data == '<' && !in_value)
            declarator.repeats = number_in(peek(*rest));
        else if (*token.data == '[' && !in_value && bytes_are(peek(*rest), "]"))
            is_unsized = true;
        else if (*token.data == '[' && !in_value)
            declarator.elements *= number_in(peek(*rest));
    }
    if (is_unsized)
        declarator.elements *= in_value ? outermost_values : 0;
    declarator.text = (Bytes){declarator.name.data, (size_t)(rest->data - declarator.name.data)};
    return declarator;
}

static PtxVariable declared_by(const Specifiers *specifiers, Declarator declarator)
{
    PtxVariable declared = specifiers->common;
    const size_t element_size = specifiers->type_size * specifiers->lanes;
    declared.name = str_copy(declarator.name.data, declarator.name.size);
    declared.size = element_size * declarator.elements;
    if (!declared.alignment)
        declared.alignment = element_size;
    return declared;
}

DeclaredList variables_of(const PtxItem *item)
{
    DeclaredList variables = {0};
    Bytes rest = item->text;
    const Specifiers specifiers = read_specifiers(&rest);
    do {
        const PtxVariable variable = declared_by(&specifiers, read_declarator(&rest));
        PUSH(&variables, variable);
    } while (bytes_are(token_next(&rest), ","));
    return variables;
}

DeclaredList parameters_of(const PtxItem *kernel)
{
    DeclaredList parameters = {0};
    Bytes rest = kernel->text;
    Bytes token = token_next(&rest);
    while (token.size && !token_is_identifier(token))
        token = token_next(&rest);
    if (!bytes_are(token_next(&rest), "(") || bytes_are(peek(rest), ")"))
        return parameters;
    do {
        const Specifiers specifiers = read_specifiers(&rest);
        const PtxVariable parameter = declared_by(&specifiers, read_declarator(&rest));
        PUSH(&parameters, parameter);
    } while (bytes_are(token_next(&rest), ","));
    return parameters;
}

static const char *on_one_line(Bytes text)
{
    Buffer line = {0};
    for (Bytes token = token_next(&text); token.size; token = token_next(&text))
        buffer_format(&line, "%.*s ", (int)token.size, token.data);
    return buffer_text(&line);
}

static void add_between(Buffer *out, const char *from, const char *to)
{
    buffer_add_bytes(out, from, (size_t)(to - from));
}

static void add_split(Buffer *out, Bytes declaration)
{
    Bytes rest = declaration;
    read_specifiers(&rest);
    const char *heading = on_one_line((Bytes){declaration.data, (size_t)(rest.data - declaration.data)});
    const char *copied = declaration.data;
    for (bool is_first = true;; is_first = false) {
        const Declarator declarator = read_declarator(&rest);
        add_between(out, copied, declarator.name.data);
        buffer_add(out, is_first ? "" : heading);
        if (!declarator.repeats || declarator.repeats > MOST_SPELLED_OUT)
            buffer_add_bytes(out, declarator.text.data, declarator.text.size);
        else
            for (size_t i = 0; i < declarator.repeats; i++)
                buffer_format(out, "%s%.*s%zu", i ? str_concat("; ", heading) : "", (int)declarator.name.size,
                              declarator.name.data, i);
        copied = rest.data;
        const Bytes comma = token_next(&rest);
        if (!bytes_are(comma, ","))
            break;
        add_between(out, copied, comma.data);
        buffer_add_char(out, ';');
        copied = rest.data;
    }
    add_between(out, copied, declaration.data + declaration.size);
}

const char *with_split_declarations(const PtxModule *edited, const PtxModule *written)
{
    Buffer out = {0};
    EACH (item, edited->items) {
        const PtxItem *old = ptx_find(written, item->key);
        buffer_add_bytes(&out, item->lead.data, item->lead.size);
        if (item->kind == ITEM_VARIABLE && (!old || !tokens_equal(old->text, item->text)))
            add_split(&out, item->text);
        else
            buffer_add_bytes(&out, item->text.data, item->text.size);
    }
    return buffer_text(&out);
}
