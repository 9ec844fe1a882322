#include "edits/merge/rebase.h"

#include "edits/changes/proposal.h"
#include "edits/merge/three_way.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/token.h"

#include <string.h>

typedef enum { SAME_CODE, SAME_PLAIN_NAME, ANY_FUNCTION, LIKENESS_COUNT } Likeness;

bool has_same_code(const Change *change, const PtxModule *compiled, const PtxItem *item)
{
    return str_equal(nameless_digest(change->old, change_old_item(change)), nameless_digest(compiled, item));
}

static bool is_alike(const Change *change, const PtxModule *compiled, const PtxItem *item, Likeness likeness)
{
    if (likeness == SAME_CODE)
        return has_same_code(change, compiled, item);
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
} DefinitionText;

// The item under the name `name`, with its generated data named by content.
static const char *comparable(const PtxModule *module, const PtxItem *item, const char *name,
                              DefinitionText *data)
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

static const PtxItem *item_called(const PtxModule *module, const char *name)
{
    const PtxItem *function = ptx_find(module, str_concat("function ", name));
    return function ? function : map_get(&module->by_name, name);
}

// Whether `name` is among `changed`, or leads to one of them.
static bool may_have_changed(const Change *change, const PtxModule *compiled, const char *name,
                             const Map *changed)
{
    if (map_get(changed, name))
        return true;
    // A pin holds each of the user's helpers apart, so there is no telling what one leads to.
    if (change->pin && changes_find(change->pin->changes, str_concat("function ", name)))
        return true;
    PtxItems reached = {0};
    items_reach(compiled, item_called(compiled, name), &(Map){0}, &reached);
    items_reach(change->module, item_called(change->module, name), &(Map){0}, &reached);
    EACH (each, reached)
        if (map_get(changed, (*each)->name))
            return true;
    return false;
}

// The names that no longer stand for what they did when the edit was made, as `target` spells them.
static Map changed_names(const Change *change, const PtxModule *compiled, const PtxItem *target,
                         ItemDependencies lost)
{
    Map direct = {0};
    EACH (dependency, lost)
        if (!dependency_is_twins(dependency))
            map_add(&direct, under_name(key_symbol(dependency->key), change->item->name, target->name));
    Map names = {0};
    Bytes texts[] = {change_old_item(change)->text, change->item->text, target->text};
    for (size_t i = 0; i < COUNT(texts) && direct.count; i++) {
        Map seen = {0};
        for (Bytes token = token_next(&texts[i]); token.size; token = token_next(&texts[i])) {
            if (!token_is_name(token) || map_get_bytes(&seen, token))
                continue;
            const char *word = str_copy(token.data, token.size);
            map_add(&seen, word);
            const char *name = under_name(word, change->item->name, target->name);
            if (!str_equal(name, target->name) && may_have_changed(change, compiled, name, &direct))
                map_add(&names, name);
        }
    }
    return names;
}

// A lambda's name passes to another when the source changes. Says why that may have happened, or gives NULL.
static const char *lambda_mix_up(const Change *change, const PtxModule *compiled, const PtxItem *target,
                                 ItemDependencies lost)
{
    if (names_lambda(target->name) && str_equal(target->key, change->key) &&
        !has_same_code(change, compiled, target))
        return "this lambda has other code, so it may be another one";
    EACH (dependency, lost)
        if (dependency_is_twins(dependency) && ptx_find(compiled, change->key))
            return "a lambda with the same code has come, gone or moved, so this may be another one";
    return NULL;
}

bool rebase(const Change *change, const PtxModule *compiled, const PtxItem *target, Change *rebased)
{
    DefinitionText data = {0};
    const char *now = comparable(compiled, target, target->name, &data);
    const char *edit = comparable(change->module, change->item, target->name, &data);
    const char *before = comparable(change->old, change_old_item(change), target->name, &data);
    const ItemDependencies lost = change_lost_dependencies(change, compiled);
    const Map names = changed_names(change, compiled, target, lost);
    const ThreeWay merged = three_way_merge(bytes_of(before), bytes_of(edit), bytes_of(now), &names);
    const char *reason = str_or(lambda_mix_up(change, compiled, target, lost), merged.unproven);
    const char *text = reason ? with_proposal_marker(merged.text, reason) : merged.text;
    const PtxModule *module = ptx_parse(compiled->path, str_concat(buffer_text(&data.text), text));
    const PtxItem *item = module ? ptx_find(module, target->key) : NULL;
    if (!item || item + 1 != &LAST(module->items))
        return fail("the edit of %s and the compiler's new code differ too much to be compared",
                    change->title);
    *rebased = (Change){target->key, ptx_item_title(target), module, item, change->comment, .old = compiled};
    return true;
}

const char *item_in_terms_of(const PtxModule *module, const PtxItem *item, const PtxModule *model_module,
                             const PtxItem *model)
{
    if (!item)
        return "";
    DefinitionText data = {0};
    const char *name = model ? model->name : item->name;
    const char *text = comparable(module, item, name, &data);
    if (model && item != model && item->kind == ITEM_FUNCTION)
        text = renumbered_like(bytes_of(text),
                               bytes_of(comparable(model_module, model, name, &(DefinitionText){0})));
    return str_format("%s%s\n", buffer_text(&data.text), text);
}
