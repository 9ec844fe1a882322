#include "project/document.h"

#include "base/file.h"
#include "project/limits.h"
#include "project/syntax.h"

#include <string.h>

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
    return skip_ignored(parent ? parent->child : NULL);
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
    if (!contains(document->root, value))
        return (Place){0};
    const char *at = document->text.data + strspn(document->text.data, JSON_BLANKS);
    const char *key = at;
    for (const cJSON *node = document->root; node && node != value;) {
        const bool keyed = cJSON_IsObject(node);
        at += 1 + strspn(at + 1, JSON_BLANKS);
        for (node = node->child; node; node = node->next) {
            key = at;
            at = keyed ? after_value(document, at) : at;
            if (contains(node, value))
                break;
            at = after_value(document, at);
        }
    }
    return place_at(document, want_key ? key : at);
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

bool document_parse(const char *shown_path, Bytes text, Document *document)
{
    text = bytes_without_byte_order_mark(text);
    *document = (Document){shown_path, text, syntax_parse(shown_path, text)};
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
