#include "model/project/document.h"

#include "base/arena.h"
#include "base/file.h"
#include "model/project/limits.h"

#include <iconv.h>
#include <string.h>

#define JSON_BLANKS " \t\r\n"

bool var_is_check(const cJSON *var)
{
    return cJSON_IsObject(var) && json_get(var, "compiles");
}

bool member_is_ignored(const cJSON *member)
{
    return member->string && (str_starts(member->string, "//") || str_equal(member->string, "$schema"));
}

const cJSON *skip_ignored(const cJSON *member)
{
    while (member && member_is_ignored(member))
        member = member->next;
    return member;
}

const cJSON *first_member(const cJSON *parent)
{
    if (!parent)
        return NULL;
    return skip_ignored(parent->child);
}

static Place place_at(const Document *document, const char *at)
{
    return (Place){document->path, document->text, (size_t)(at - document->text.data)};
}

// cJSON does the reading: this only steps over the punctuation between the values that it returns.
static const char *after_value(const Document *document, const char *at)
{
    const char *end = at;
    cJSON_ParseWithLengthOpts(at, document->text.size - (size_t)(at - document->text.data), &end, false);
    return end + strspn(end, JSON_BLANKS ",:");
}

static bool contains(const cJSON *parent, const cJSON *value)
{
    for (const cJSON *child = parent->child; child && parent != value; child = child->next)
        if (contains(child, value))
            return true;
    return parent == value;
}

static Place locate(const Document *document, const cJSON *value, bool want_key)
{
    const Documents others = *document->joined;
    EACH (other, others)
        if (contains((*other)->root, value))
            document = *other;
    if (!contains(document->root, value))
        return (Place){0};
    const char *at = document->text.data + strspn(document->text.data, JSON_BLANKS);
    const char *key = at;
    for (const cJSON *node = document->root; node && node != value;) {
        const bool keyed = cJSON_IsObject(node);
        at += 1 + strspn(at + 1, JSON_BLANKS);
        for (node = node->child; node; node = node->next) {
            key = at;
            if (keyed)
                at = after_value(document, at);
            if (contains(node, value))
                break;
            at = after_value(document, at);
        }
    }
    if (want_key)
        return place_at(document, key);
    return place_at(document, at);
}

void document_join(const Document *outermost, Document *document)
{
    if (!outermost->joined->count)
        PUSH(outermost->joined, outermost);
    PUSH(outermost->joined, document);
    document->joined = outermost->joined;
}

Place document_place(const Document *document, const cJSON *value)
{
    return locate(document, value, false);
}

Place document_key_place(const Document *document, const cJSON *member)
{
    return locate(document, member, true);
}

bool document_blame(const Document *document, const cJSON *value)
{
    return value && fail_place(document_place(document, value));
}

bool fail_at(const Document *document, const cJSON *value, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    fail("%s", str_vformat(pattern, arguments));
    va_end(arguments);
    return document_blame(document, value);
}

static void refuse_backslash(void)
{
    fail("this backslash starts no JSON escape");
    hint("write \\\\ for a backslash");
}

static const char *last_visible_before(const char *start, const char *at)
{
    while (at > start && strchr(JSON_BLANKS, *--at))
        continue;
    return at;
}

// Records the error, and returns where it lies.
static const char *explain_syntax(const char *start, const char *at)
{
    const char *before = last_visible_before(start, at);
    // Where a key should stand, cJSON stops one byte late.
    if (at > start && before == at - 1 && !strchr("\"{[,:", *before) &&
        strchr("{,", *last_visible_before(start, before))) {
        at = before;
        before = last_visible_before(start, at);
    }
    size_t depth = 0;
    for (const char *c = start; c < at; c++) {
        if (*c == '[' || *c == '{')
            depth++;
        else if (depth && (*c == ']' || *c == '}'))
            depth--;
    }
    if (depth >= CJSON_NESTING_LIMIT) {
        fail("values are nested deeper than the limit of %d", CJSON_NESTING_LIMIT);
    } else if (!at[strspn(at, JSON_BLANKS)]) {
        fail(start[strspn(start, JSON_BLANKS)] ? "the JSON ends too early" : "the description is empty");
        hint("look for a missing }, ] or \"; `cuninja init` writes a first description");
    } else if (str_starts(at, "//") || str_starts(at, "/*") || *at == '#') {
        fail("JSON has no comments");
        hint("a key that starts with // is ignored: \"//\": \"your comment\"");
    } else if (*before == ',' && (*at == ']' || *at == '}')) {
        at = before;
        fail("JSON allows no trailing comma");
        hint("remove this comma");
    } else if (*at == '\\') {
        refuse_backslash();
    } else if (at > start && strchr("\"]}el0123456789", *before) && strchr("\"[{", *at)) {
        fail("a comma or a colon is missing before this JSON value");
        hint("commas separate items, and a colon follows each key");
    } else {
        fail("this is not valid JSON");
        hint("keys and strings stand in straight double quotes, and each [ or { needs its ] or }");
    }
    return at;
}

// cJSON ends a string at \u0000 without a word, and takes a \u without four hexadecimal digits for that.
static const char *refuse_escapes(const char *text)
{
    for (text = strchr(text, '\\'); text && text[1]; text = strchr(text + 2, '\\')) {
        if (str_starts(text, "\\u0000")) {
            fail("a string cannot hold \\u0000");
            return text;
        }
        if (text[1] == 'u' && strspn(text + 2, "0123456789abcdefABCDEF") < 4) {
            refuse_backslash();
            return text;
        }
    }
    return NULL;
}

// cJSON keeps only a number's value, but 2.0 and 2 are different things to a compiler. Returns what follows
// the last number.
static const char *keep_spellings(cJSON *value, const char *text)
{
    for (bool in_string = false; cJSON_IsNumber(value) && *text; text++) {
        if (!in_string && strchr("-0123456789", *text)) {
            value->valuestring = str_copy(text, strspn(text, "+-.0123456789eE"));
            return text + strlen(value->valuestring);
        }
        if (*text == '"')
            in_string = !in_string;
        else if (*text == '\\')
            text++;
    }
    for (cJSON *child = value->child; child; child = child->next)
        text = keep_spellings(child, text);
    return text;
}

// How much of `text` is UTF-8, which cJSON takes on trust.
static size_t valid_size(Bytes text)
{
    size_t left = text.size;
    size_t room = text.size * sizeof(wchar_t);
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    iconv(decoder, &(char *){str_copy(text.data, text.size)}, &left, &(char *){arena_alloc(room)}, &room);
    iconv_close(decoder);
    return text.size - left;
}

static const char *refuse_encoding(Bytes text)
{
    for (const char *c = text.data; c < text.data + text.size; c++) {
        if ((unsigned char)*c < ' ' && (!*c || !strchr(JSON_BLANKS, *c))) {
            if (*c)
                fail("the file holds a control character");
            else
                fail("the file holds a NUL byte, as UTF-16 text does");
            hint("save it as plain UTF-8");
            return c;
        }
    }
    const char *end = text.data + valid_size(text);
    if (!*end)
        return NULL;
    fail("this byte is not UTF-8");
    hint("save the file as UTF-8");
    return end;
}

// NULL on failure.
static const cJSON *syntax_parse(const char *shown_path, Bytes text)
{
    const char *fault = refuse_encoding(text);
    const char *end = text.data;
    cJSON *root = NULL;
    if (!fault)
        root = cJSON_ParseWithLengthOpts(text.data, text.size + 1, &end, true);
    if (root)
        fault = refuse_escapes(text.data);
    else if (!fault)
        fault = explain_syntax(text.data, end);
    if (root && !fault) {
        keep_spellings(root, text.data);
        return root;
    }
    // Text with a NUL in it cannot be quoted.
    Bytes quoted = text;
    if (strlen(text.data) < text.size)
        quoted.size = 0;
    fail_place((Place){shown_path, quoted, (size_t)(fault - text.data)});
    return NULL;
}

bool document_parse(const char *shown_path, Bytes text, Document *document)
{
    text = bytes_without_byte_order_mark(text);
    *document = (Document){shown_path, text, syntax_parse(shown_path, text), NEW(Documents)};
    return document->root;
}

bool document_read(const char *path, const char *shown_path, Document *document)
{
    const FileInfo info = file_info(path);
    if (!info.exists)
        return fail("there is no description at %s", shown_path) ||
               hint("`cuninja init` writes one, and -f names another file");
    if (!info.is_regular)
        return fail("the description %s is not a regular file", shown_path);
    if (info.size > (uint64_t)MOST_DESCRIPTION_MIB * MIB)
        return fail("%s is larger than the limit of %d MiB", shown_path, MOST_DESCRIPTION_MIB) ||
               hint("globs and \"foreach\" say the same in less room");
    Bytes text;
    if (!file_read(path, &text))
        return fail_system("cannot read %s", shown_path);
    return document_parse(shown_path, text, document);
}

StrList member_names(const cJSON *object)
{
    StrList names = {0};
    EACH_MEMBER (member, object)
        ADD(&names, member->string);
    return names;
}
