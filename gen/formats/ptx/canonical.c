#include "formats/ptx/canonical.h"

#include "base/hash.h"
#include "base/path.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Real data names other data a level or two deep; this only bounds the recursion.
enum { DEEPEST_DATA = 1000 };

size_t serial_prefix(Bytes token)
{
    static const char *const prefixes[] = {"$L__BB", "__local_depot", "prototype_", "$L_brx_"};
    for (size_t i = 0; i < COUNT(prefixes); i++) {
        const size_t size = strlen(prefixes[i]);
        if (token.size > size && bytes_start(token, prefixes[i]) && isdigit((unsigned char)token.data[size]))
            return size;
    }
    return 0;
}

typedef enum { GENERATED_DATA, OTHER_DATA, ALL_DATA } DataKind;

static void collect(const PtxModule *module, Bytes text, DataKind kind, Map *seen, PtxItems *data,
                    size_t depth)
{
    for (Bytes token = token_next(&text); token.size && depth < DEEPEST_DATA; token = token_next(&text)) {
        const PtxItem *variable = token_is_name(token) ? map_get_bytes(&module->variables, token) : NULL;
        if (!variable || kind == (variable->is_generated ? OTHER_DATA : GENERATED_DATA))
            continue;
        if (map_add(seen, variable->name)) {
            collect(module, variable->text, kind, seen, data, depth + 1);
            PUSH(data, variable);
        }
    }
}

PtxItems generated_data(const PtxModule *module, const PtxItem *item)
{
    PtxItems data = {0};
    Map seen = {0};
    map_add(&seen, item->name);
    collect(module, item->text, GENERATED_DATA, &seen, &data, 0);
    return data;
}

static void add_without_serial(Buffer *text, Bytes token)
{
    const size_t prefix = serial_prefix(token);
    size_t end = prefix;
    if (prefix)
        end += strspn(token.data + prefix, "0123456789");
    buffer_add_bytes(text, token.data, prefix);
    buffer_add_bytes(text, token.data + end, token.size - end);
}

static const char *spelled_out(const PtxItem *item, const Map *contents)
{
    Buffer code = {0};
    add_without_debug_lines(&code, item->text);
    Buffer text = {0};
    Bytes rest = buffer_bytes(&code);
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        const char *content = NULL;
        if (token_is_name(token))
            content = map_get_bytes(contents, token);
        if (content)
            buffer_format(&text, "<%s>", content);
        else if (item->is_generated && bytes_are(token, item->name))
            buffer_add(&text, "<>");
        else
            add_without_serial(&text, token);
        buffer_add_char(&text, ' ');
    }
    return buffer_text(&text);
}

const char *data_file_name(const PtxItem *variable)
{
    Buffer path = {0};
    Bytes rest = variable->text;
    Bytes token = token_next(&rest);
    while (token.size && !bytes_are(token, "{"))
        token = token_next(&rest);
    for (token = token_next(&rest); token.size && isdigit((unsigned char)*token.data);
         token = token_next(&rest)) {
        buffer_add_char(&path, (char)strtol(token.data, NULL, 10));
        token_next(&rest);
    }
    const char *name = path_name(buffer_text(&path));
    const bool is_source =
        str_among(path_extension(name), ".cu .cuh .h .hh .hpp .hxx .inl .inc .c .cc .cpp .cxx");
    if (!variable->is_generated || !is_source || strpbrk(name, " %") || str_has_control(buffer_text(&path)))
        return NULL;
    return name;
}

static const char *spelled_portably(const PtxItem *item, const Map *contents)
{
    const char *name = item->is_generated ? data_file_name(item) : NULL;
    return name ? str_concat("file ", name) : spelled_out(item, contents);
}

typedef const char *Speller(const PtxItem *item, const Map *contents);

static const char *spelled_with_data(const PtxModule *module, const PtxItem *item, Speller *spell)
{
    Map contents = {0};
    const PtxItems data = generated_data(module, item);
    EACH (variable, data)
        map_put(&contents, (*variable)->name, hash_name(spell(*variable, &contents)));
    return spell(item, &contents);
}

const char *canonical_text(const PtxModule *module, const PtxItem *item)
{
    return spelled_with_data(module, item, spelled_out);
}

const char *portable_text(const PtxModule *module, const PtxItem *item)
{
    return spelled_with_data(module, item, spelled_portably);
}

const char *base_fingerprint(const PtxModule *base, const char *key, const PtxItem *edited,
                             const char *module_id)
{
    const PtxItem *item = ptx_find(base, key);
    PtxItems data = {0};
    Map seen = {0};
    if (item)
        collect(base, item->text, ALL_DATA, &seen, &data, 0);
    // The edit brings its own generated data, whose names mean nothing in another module.
    if (edited)
        collect(base, edited->text, OTHER_DATA, &seen, &data, 0);
    StrList parts = LIST(item ? canonical_text(base, item) : "");
    EACH (variable, data)
        if (!(*variable)->is_generated)
            ADD(&parts, canonical_text(base, *variable));
    return hash_bytes(
        bytes_of(str_replace(with_module_id(list_join(parts, "\n"), module_id), module_id, "")));
}
