#include "splice/excerpt.h"

#include "ptx/module.h"
#include "ptx/token.h"

#include <string.h>

// Beyond this, looking for callers would take long, and so would ptxas.
enum { MOST_DEVICE_FUNCTIONS = 64 };

typedef VEC(const PtxItem *) Items;

// Items are known by their keys. Those of `changed` are in `reached`, and those are in `kept`.
typedef struct {
    const PtxModule *before, *after;
    Items changed, reached, kept;
    Map is_changed, is_kept;
    bool has_stubs;
} Cut;

static bool is_plain_text(Bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if ((text.data[i] < ' ' || text.data[i] > '~') && text.data[i] != '\t' && text.data[i] != '\n')
            return false;
    return true;
}

// cicc numbers the calls of a whole file in comments. ptxas must see other characters, which it refuses.
static bool has_same_code(Bytes before, Bytes after)
{
    if (bytes_equal(before, after))
        return true;
    while (before.size || after.size) {
        const Bytes old = line_next(&before);
        const Bytes new = line_next(&after);
        if (bytes_equal(old, new))
            continue;
        const char *comment = memmem(new.data, new.size, "// callseq ", strlen("// callseq "));
        if (!comment || !is_plain_text(new) || bytes_contain(new, "*/") || bytes_contain(old, "*/"))
            return false;
        if (!bytes_start(old, str_copy(new.data, (size_t)(comment - new.data) + strlen("//"))))
            return false;
    }
    return true;
}

// A function's name leads to its body, wherever it is declared.
static const PtxItem *item_named(const PtxModule *module, Bytes name)
{
    const PtxItem *item = map_get_bytes(&module->by_name, name);
    if (!item || item->kind != ITEM_DECLARATION)
        return item;
    const PtxItem *body = ptx_find(module, str_concat("function ", item->name));
    return body ? body : item;
}

// With repeats.
static Items items_named(const PtxModule *module, const PtxItem *item)
{
    Items named = {0};
    Bytes rest = item->text;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        const PtxItem *found = item_named(module, token);
        if (found && found != item)
            PUSH(&named, found);
    }
    return named;
}

static StrList calls_of(const PtxModule *module, const PtxItem *item)
{
    const Items named = items_named(module, item);
    StrList calls = {0};
    EACH (each, named)
        if ((*each)->kind == ITEM_FUNCTION)
            ADD(&calls, (*each)->name);
    return calls;
}

static void add_item(Items *items, Map *seen, const PtxItem *item)
{
    if (map_add(seen, item->key))
        PUSH(items, item);
}

static const char *find_changes(Cut *cut)
{
    if (cut->before->items.count != cut->after->items.count)
        return "a function or a variable has come or gone";
    for (size_t i = 0; i < cut->after->items.count; i++) {
        const PtxItem *old = &cut->before->items.items[i];
        const PtxItem *new = &cut->after->items.items[i];
        if (!str_equal(old->key, new->key))
            return "a function or a variable has come, gone or moved";
        if (new->kind == ITEM_OTHER)
            return "the file has a statement outside its functions that may bear on them";
        if (has_same_code(old->text, new->text))
            continue;
        if (new->kind != ITEM_FUNCTION || old->is_kernel != new->is_kernel)
            return str_format("%s has changed, which is no function's body", ptx_item_title(new));
        // What ptxas does with a function may depend on the calls in the whole file.
        if (!list_equal(calls_of(cut->before, old), calls_of(cut->after, new)))
            return str_format("%s makes other calls than before", ptx_item_title(new));
        add_item(&cut->changed, &cut->is_changed, new);
    }
    return cut->changed.count ? NULL : "no function has changed";
}

static bool names(const PtxModule *module, const PtxItem *item, const PtxItem *wanted)
{
    if (!bytes_contain(item->text, wanted->name))
        return false;
    const Items named = items_named(module, item);
    EACH (each, named)
        if (*each == wanted)
            return true;
    return false;
}

static const char *add_callers(Cut *cut)
{
    size_t searches = 0;
    for (size_t i = 0; i < cut->changed.count; i++) {
        const PtxItem *callee = cut->changed.items[i];
        if (callee->is_kernel)
            continue;
        if (++searches > MOST_DEVICE_FUNCTIONS)
            return "too many device functions have changed";
        EACH (item, cut->after->items)
            if (item->kind == ITEM_FUNCTION && names(cut->after, item, callee))
                add_item(&cut->changed, &cut->is_changed, item);
    }
    return NULL;
}

static void keep_with_all_it_names(Cut *cut, const PtxItem *item)
{
    size_t next = cut->kept.count;
    add_item(&cut->kept, &cut->is_kept, item);
    for (; next < cut->kept.count; next++) {
        const PtxItem *new = cut->kept.items[next];
        const Items named = items_named(cut->after, new);
        EACH (each, named)
            add_item(&cut->kept, &cut->is_kept, *each);
        if (!map_get(&cut->is_changed, new->key))
            continue;
        const Items once_named = items_named(cut->before, ptx_find(cut->before, new->key));
        EACH (each, once_named)
            add_item(&cut->kept, &cut->is_kept, ptx_find(cut->after, (*each)->key));
    }
}

static bool has_word(const PtxItem *item, const char *word)
{
    Bytes rest = item->text;
    for (Bytes token = token_next(&rest); token.size && *token.data != '='; token = token_next(&rest))
        if (bytes_are(token, word))
            return true;
    return false;
}

static const char *find_reached(Cut *cut, Excerpt *excerpt)
{
    EACH (item, cut->changed) {
        keep_with_all_it_names(cut, *item);
        ADD(&excerpt->changed, (*item)->name);
        if ((*item)->is_kernel)
            excerpt->changed_kernels++;
    }
    EACH (item, cut->kept) {
        PUSH(&cut->reached, *item);
        if ((*item)->kind == ITEM_FUNCTION)
            ADD(&excerpt->reached, (*item)->name);
        // Its place depends on all the kernels that use it.
        if ((*item)->kind == ITEM_VARIABLE && has_word(*item, ".shared") && !has_word(*item, ".extern"))
            return str_format("the shared variable %s lies outside the kernel", ptx_item_title(*item));
    }
    EACH (item, cut->after->items) {
        const bool has_address = item->kind == ITEM_VARIABLE || item->kind == ITEM_DECLARATION;
        if (has_address && !map_get(&cut->is_kept, item_named(cut->after, bytes_of(item->name))->key))
            ADD(&excerpt->unused, item->name);
        if (item->kind == ITEM_FUNCTION && item->is_kernel)
            excerpt->kernels++;
    }
    return NULL;
}

// Once a function such as vprintf has a slot, the order of all slots depends on how many kernels come before
// its first caller. So that one stays, and the others leave stubs.
static void keep_slots(Cut *cut, Slots slots)
{
    EACH (item, cut->reached)
        if (slots.first_callers.count && list_has(slots.names, (*item)->name))
            cut->has_stubs = true;
    if (!cut->has_stubs)
        return;
    EACH (name, slots.first_callers) {
        const PtxItem *kernel = item_named(cut->after, bytes_of(*name));
        if (kernel)
            keep_with_all_it_names(cut, kernel);
    }
}

// All variables stay, so that each keeps its place. One may hold a function's address.
static void keep_variables(Cut *cut)
{
    EACH (item, cut->after->items)
        if (item->kind == ITEM_VARIABLE)
            keep_with_all_it_names(cut, item);
}

static void add_stub(Buffer *out, const PtxItem *kernel)
{
    Bytes rest = kernel->text;
    Bytes token = token_next(&rest);
    while (token.size && *token.data != '{')
        token = token_next(&rest);
    buffer_add_bytes(out, kernel->text.data, (size_t)(token.data - kernel->text.data));
    buffer_add(out, "{ ret; }");
}

static Bytes cut_text(const Cut *cut, const PtxModule *module, size_t *stubs)
{
    Buffer out = {0};
    *stubs = 0;
    EACH (item, module->items) {
        buffer_add_bytes(&out, item->lead.data, item->lead.size);
        const PtxItem *body = item;
        if (item->kind == ITEM_DECLARATION)
            body = item_named(module, bytes_of(item->name));
        if (body->kind != ITEM_FUNCTION || map_get(&cut->is_kept, body->key)) {
            buffer_add_bytes(&out, item->text.data, item->text.size);
        } else if (cut->has_stubs && item == body && item->is_kernel) {
            add_stub(&out, item);
            ++*stubs;
        }
    }
    return buffer_bytes(&out);
}

const char *excerpt_make(const char *before, const char *after, Slots slots, Excerpt *excerpt)
{
    *excerpt = (Excerpt){0};
    // Such a call ties its kernel to every function whose address is taken.
    if (strstr(after, ".callprototype") || strstr(after, ".calltargets"))
        return "the file calls functions through pointers";
    Cut cut = {.before = ptx_parse("", before), .after = ptx_parse("", after)};
    if (!cut.before || !cut.after)
        return "its braces do not pair up";
    const char *why_not = find_changes(&cut);
    if (!why_not)
        why_not = add_callers(&cut);
    if (!why_not)
        why_not = find_reached(&cut, excerpt);
    if (why_not)
        return why_not;
    keep_slots(&cut, slots);
    keep_variables(&cut);
    excerpt->before = cut_text(&cut, cut.before, &excerpt->stubs);
    excerpt->after = cut_text(&cut, cut.after, &excerpt->stubs);
    return NULL;
}
