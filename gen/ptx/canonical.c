#include "ptx/canonical.h"

#include "base/hash.h"
#include "ptx/token.h"

#include <ctype.h>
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

static void collect(const PtxModule *module, Bytes text, bool only_generated, Map *seen, PtxItems *data,
                    size_t depth)
{
    for (Bytes token = token_next(&text); token.size && depth < DEEPEST_DATA; token = token_next(&text)) {
        if (!token_is_name(token))
            continue;
        const PtxItem *variable = map_get_bytes(&module->variables, token);
        if (variable && (variable->is_generated || !only_generated) && map_add(seen, variable->name)) {
            collect(module, variable->text, only_generated, seen, data, depth + 1);
            PUSH(data, variable);
        }
    }
}

static PtxItems data_of(const PtxModule *module, const PtxItem *item, bool only_generated)
{
    PtxItems data = {0};
    Map seen = {0};
    map_add(&seen, item->name);
    collect(module, item->text, only_generated, &seen, &data, 0);
    return data;
}

PtxItems generated_data(const PtxModule *module, const PtxItem *item)
{
    return data_of(module, item, true);
}

PtxItems named_data(const PtxModule *module, const PtxItem *item)
{
    return data_of(module, item, false);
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

const char *canonical_text(const PtxModule *module, const PtxItem *item)
{
    Map contents = {0};
    const PtxItems data = generated_data(module, item);
    EACH (variable, data)
        map_put(&contents, (*variable)->name, hash_name(spelled_out(*variable, &contents)));
    return spelled_out(item, &contents);
}

const char *base_fingerprint(const PtxModule *base, const char *key, const PtxItem *edited,
                             const char *module_id)
{
    const PtxItem *item = ptx_find(base, key);
    PtxItems data = {0};
    Map seen = {0};
    if (item)
        collect(base, item->text, false, &seen, &data, 0);
    // The edit brings its own generated data, whose names mean nothing in another module.
    EACH (variable, base->items)
        if (variable->is_generated)
            map_add(&seen, variable->name);
    if (edited)
        collect(base, edited->text, false, &seen, &data, 0);
    StrList parts = LIST(item ? canonical_text(base, item) : "");
    EACH (variable, data)
        if (!(*variable)->is_generated)
            ADD(&parts, canonical_text(base, *variable));
    return hash_bytes(bytes_of(str_replace(list_join(parts, "\n"), module_id, "")));
}
