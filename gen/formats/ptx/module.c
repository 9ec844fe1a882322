#include "formats/ptx/module.h"

#include "base/arena.h"
#include "base/hash.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/token.h"

#include <ctype.h>
#include <string.h>

// Pins hold these, as the first word of a key.
static const char *const kind_names[] = {[ITEM_OTHER] = "other",
                                         [ITEM_DIRECTIVE] = "directive",
                                         [ITEM_FUNCTION] = "function",
                                         [ITEM_DECLARATION] = "declaration",
                                         [ITEM_VARIABLE] = "variable",
                                         [ITEM_DEBUG] = "debug",
                                         [ITEM_END] = "end"};

static const char *text_of(Bytes token)
{
    return str_copy(token.data, token.size);
}

static void read_heading_directive(PtxItem *item, const char *word)
{
    item->is_weak |= str_equal(word, "weak");
    item->is_visible |= str_equal(word, "visible");
    item->is_kernel |= str_equal(word, "entry");
    if (str_among(word, "entry func"))
        item->kind = ITEM_DECLARATION;
    else if (str_among(word, "global const shared local tex"))
        item->kind = ITEM_VARIABLE;
    else if (str_equal(word, "section"))
        item->kind = ITEM_DEBUG;
}

static void read_heading_word(PtxItem *item, Bytes token)
{
    if (item->kind != ITEM_OTHER && (token_is_identifier(token) || item->kind == ITEM_DEBUG)) {
        item->name = text_of(token);
        return;
    }
    if (*token.data != '.')
        return;
    const StrList words = token_words(token);
    EACH (word, words)
        read_heading_directive(item, *word);
}

// Nearly all of a file lies in braces, where only more of them matter, and the comments and strings that hide
// them. A NUL follows `rest`.
static Bytes next_that_counts(Bytes *rest, size_t braces)
{
    const size_t skipped = braces ? strcspn(rest->data, "{}/\"") : 0;
    *rest = (Bytes){rest->data + skipped, rest->size - skipped};
    return token_next(rest);
}

// Returns the brace that has no partner, or NULL.
static const char *read_statement(Bytes *rest, PtxItem *item)
{
    size_t braces = 0;
    size_t parentheses = 0;
    bool initialised = false;
    bool in_pragma = false;
    const char *open = NULL;
    for (Bytes token = token_next(rest); token.size; token = next_that_counts(rest, braces)) {
        const int sign = token.size == 1 ? (unsigned char)*token.data : 'w';
        if (sign == '{' && braces++ == 0)
            open = token.data;
        if (sign == '}' && braces-- == 0)
            return token.data;
        if (braces)
            continue;
        if (sign == '}' && !initialised) {
            if (item->kind == ITEM_DECLARATION)
                item->kind = ITEM_FUNCTION;
            return NULL;
        }
        if (sign == ';' && !in_pragma)
            return NULL;
        // A pragma between a function's heading and its body does not end it.
        in_pragma = sign != ';' && (in_pragma || (item->name && bytes_are(token, ".pragma")));
        // In a function's heading, such a sign is part of a conflict marker.
        initialised |= sign == '=' && item->kind != ITEM_DECLARATION;
        if (sign == '(')
            parentheses++;
        else if (sign == ')' && parentheses)
            parentheses--;
        if (!item->name && !parentheses)
            read_heading_word(item, token);
    }
    return braces ? open : NULL;
}

// The next directive may follow an operand at once, as in "sm_80.address_size".
static void read_operand(Bytes *rest)
{
    const Bytes token = token_next(rest);
    for (size_t at = 1; at + 1 < token.size && *token.data != '"'; at++)
        if (token.data[at] == '.' && isalpha((unsigned char)token.data[at + 1])) {
            *rest = (Bytes){token.data + at, rest->size + token.size - at};
            return;
        }
}

// These directives have no semicolon: they end with their list of operands.
static void read_directive(Bytes *rest, bool is_file)
{
    token_next(rest);
    if (is_file)
        token_next(rest);
    read_operand(rest);
    for (Bytes after = *rest; bytes_are(token_next(&after), ","); *rest = after)
        read_operand(&after);
}

static const char *read_item(Bytes *rest, PtxItem *item)
{
    Bytes after = *rest;
    const Bytes first = token_next(&after);
    item->lead = (Bytes){rest->data, (size_t)(first.data - rest->data)};
    *rest = (Bytes){first.data, rest->size - item->lead.size};
    const char *word = text_of(first);
    const char *unpaired = NULL;
    if (!first.size) {
        item->kind = ITEM_END;
        item->name = "of the file";
    } else if (str_among(word, ".version .target .address_size .file")) {
        item->kind = str_equal(word, ".file") ? ITEM_DEBUG : ITEM_DIRECTIVE;
        item->name = word;
        read_directive(rest, item->kind == ITEM_DEBUG);
    } else {
        unpaired = read_statement(rest, item);
    }
    item->text = (Bytes){first.data, (size_t)(rest->data - first.data)};
    return unpaired;
}

static void name_item(PtxItem *item, Map *repeats)
{
    if (!item->name) {
        item->kind = ITEM_OTHER;
        item->name = hash_name(text_of(item->text));
    }
    item->key = str_format("%s %s", kind_names[item->kind], item->name);
    size_t *count = map_get(repeats, item->key);
    if (count)
        item->key = str_format("%s #%zu", item->key, ++*count + 1);
    else
        map_put(repeats, item->key, NEW(size_t));
    item->is_generated =
        item->kind == ITEM_VARIABLE && (str_starts(item->name, "$str") || str_starts(item->name, "_$_str") ||
                                        str_starts(item->name, "__unnamed_"));
}

const PtxModule *ptx_parse(const char *path, const char *text)
{
    PtxModule *module = NEW(PtxModule);
    *module = (PtxModule){.path = path, .text = bytes_of(text), .memo = NEW(PtxMemo)};
    Bytes rest = module->text;
    Map repeats = {0};
    do {
        PtxItem item = {0};
        const char *unpaired = read_item(&rest, &item);
        if (unpaired) {
            fail("syntax error: this %c has no partner", *unpaired);
            fail_place((Place){path, module->text, (size_t)(unpaired - text)});
            return NULL;
        }
        name_item(&item, &repeats);
        PUSH(&module->items, item);
    } while (LAST(module->items).kind != ITEM_END);
    EACH (item, module->items) {
        map_put(&module->by_key, item->key, item);
        if (item->kind == ITEM_VARIABLE)
            map_put(&module->variables, item->name, item);
        if (item->kind == ITEM_VARIABLE || item->kind == ITEM_FUNCTION || item->kind == ITEM_DECLARATION)
            map_put(&module->by_name, item->name, item);
    }
    return module;
}

const PtxItem *ptx_find(const PtxModule *module, const char *key)
{
    return map_get(&module->by_key, key);
}

Place ptx_place(const PtxModule *module, const PtxItem *item)
{
    return (Place){module->path, module->text, (size_t)(item->text.data - module->text.data)};
}

const char *ptx_item_title(const PtxItem *item)
{
    if (item->kind == ITEM_OTHER)
        return text_of(line_trim(line_next(&(Bytes){item->text.data, item->text.size})));
    if (item->kind == ITEM_END)
        return "the comment at the end";
    return demangle(item->name);
}

StrList ptx_functions(const PtxModule *module)
{
    StrList names = {0};
    EACH (item, module->items)
        if (item->kind == ITEM_FUNCTION)
            ADD(&names, item->name);
    return names;
}

const char *ptx_toolkit(const PtxModule *module)
{
    const char *release = strstr(text_of(module->items.items[0].lead), ", V");
    if (!release)
        return "unknown";
    return str_copy(release + 3, strspn(release + 3, "0123456789."));
}
