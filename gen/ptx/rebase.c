#include "ptx/rebase.h"

#include "binary/demangle.h"
#include "ptx/kernel_name.h"
#include "ptx/three_way.h"
#include "ptx/token.h"

#include <string.h>

typedef enum { SAME_CODE, SAME_PLAIN_NAME, ANY_FUNCTION, LIKENESS_COUNT } Likeness;

static bool is_alike(const Change *change, const PtxModule *compiled, const PtxItem *item, Likeness likeness)
{
    if (likeness == SAME_CODE)
        return str_equal(nameless_digest(change->old, change_old_item(change)),
                         nameless_digest(compiled, item));
    return likeness == ANY_FUNCTION || str_equal(plain_name(change->item->name), plain_name(item->name));
}

PtxItems rebase_targets(const Change *change, const PtxModule *compiled, const PtxModule *earlier,
                        const Map *taken)
{
    PtxItems found = {0};
    const PtxItem *namesake = ptx_find(compiled, change->key);
    const bool is_lambda = names_lambda(change->item->name);
    if (namesake && !is_lambda) {
        PUSH(&found, namesake);
        return found;
    }
    for (Likeness likeness = 0; likeness < LIKENESS_COUNT && !found.count; likeness++) {
        EACH (item, compiled->items) {
            if (item->kind != ITEM_FUNCTION || item->is_kernel != change->item->is_kernel)
                continue;
            const bool was_there = earlier && !is_lambda && ptx_find(earlier, item->key);
            const bool is_free = item == namesake || (!was_there && !map_get(taken, item->key));
            if (is_free && is_alike(change, compiled, item, likeness))
                PUSH(&found, item);
        }
    }
    return found;
}

bool can_rebase(const Change *change)
{
    return change->item && change->item->kind == ITEM_FUNCTION && change_old_item(change);
}

// Parameters are named after their function, and so are its static variables.
static const char *under_name(const char *word, const char *from, const char *to)
{
    const char *ending = str_after(word, from);
    if (ending && (!*ending || str_starts(ending, "_param_")))
        return str_concat(to, ending);
    const char *stem = str_after(from, "_Z");
    const char *variable = stem ? str_after(word, str_concat("_ZZ", stem)) : NULL;
    if (variable && str_starts(to, "_Z"))
        return str_format("_ZZ%s%s", to + strlen("_Z"), variable);
    return word;
}

static const char *translated(Bytes text, const Map *names, const char *from, const char *to)
{
    Buffer code = {0};
    add_without_debug_lines(&code, text);
    Buffer out = {0};
    Bytes rest = buffer_bytes(&code);
    const char *copied = rest.data;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        if (!token_is_name(token))
            continue;
        buffer_add_bytes(&out, copied, (size_t)(token.data - copied));
        const char *word = str_copy(token.data, token.size);
        buffer_add(&out, str_or(map_get(names, word), under_name(word, from, to)));
        copied = token.data + token.size;
    }
    buffer_add(&out, copied);
    return buffer_text(&out);
}

typedef struct {
    Buffer text;
    Map names;
} Definitions;

// The item under the name `name`, with its generated data named by content.
static const char *comparable(const PtxModule *module, const PtxItem *item, const char *name,
                              Definitions *data)
{
    Map names = {0};
    const PtxItems variables = generated_data(module, item);
    EACH (variable, variables) {
        const char *neutral = str_concat("$str$edit_", item_digest(module, *variable));
        map_put(&names, (*variable)->name, neutral);
        if (map_add(&data->names, neutral))
            buffer_format(&data->text, "%s\n", translated((*variable)->text, &names, name, name));
    }
    return translated(item->text, &names, item->name, name);
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

// What has changed is no matter if the edit uses it as the compiler did. Else the edit may hold a copy of it.
static const char *copied_ground(const Change *change, const PtxModule *compiled)
{
    const Grounds lost = change_lost_grounds(change, compiled);
    const char *before = portable_text(change->old, change_old_item(change));
    const char *after = portable_text(change->module, change->item);
    const char *indirect = NULL;
    EACH (ground, lost) {
        if (ground_is_twins(ground))
            continue;
        const char *word = str_format(" %s ", key_symbol(ground->key));
        if (count_of(before, word) != count_of(after, word))
            return ground->key;
        if (!strstr(before, word))
            indirect = ground->key;
    }
    const bool drops_call = count_of(before, " call") > count_of(after, " call");
    return drops_call ? indirect : NULL;
}

static const char *with_question(const char *function, const char *key)
{
    const char *body = strchr(function, '{');
    if (!body)
        return function;
    return str_format(
        "%.*s\n<<<<<<< your edit\n\t// It was made when %s was different. Check it, then delete "
        "these lines.\n=======\n>>>>>>> compiler, now%s",
        (int)(body + 1 - function), function, demangle(key_symbol(key)), body + 1);
}

bool rebase(const Change *change, const PtxModule *compiled, const PtxItem *target, Change *rebased)
{
    Definitions data = {0};
    const char *now = comparable(compiled, target, target->name, &data);
    const char *edit = comparable(change->module, change->item, target->name, &data);
    const char *before = comparable(change->old, change_old_item(change), target->name, &data);
    const char *text = three_way_merge(bytes_of(before), bytes_of(edit), bytes_of(now)).text;
    const char *doubt = copied_ground(change, compiled);
    if (doubt)
        text = with_question(text, doubt);
    const PtxModule *module = ptx_parse(compiled->path, str_concat(buffer_text(&data.text), text));
    const PtxItem *item = module ? ptx_find(module, target->key) : NULL;
    if (!item || item + 1 != &LAST(module->items))
        return fail("the edit of %s and the compiler's new code differ too much to be set side by side",
                    change->title);
    *rebased = (Change){target->key, ptx_item_title(target), module, item, change->comment, .old = compiled};
    return true;
}

const char *item_in_terms_of(const PtxModule *module, const PtxItem *item, const PtxModule *model_module,
                             const PtxItem *model)
{
    if (!item)
        return "";
    Definitions data = {0};
    const char *name = model ? model->name : item->name;
    const char *text = comparable(module, item, name, &data);
    if (model && item != model && item->kind == ITEM_FUNCTION)
        text = renumbered_like(bytes_of(text),
                               bytes_of(comparable(model_module, model, name, &(Definitions){0})));
    return str_format("%s%s\n", buffer_text(&data.text), text);
}
