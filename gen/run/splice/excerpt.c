#include "run/splice/excerpt.h"

#include "formats/binary/elf.h"
#include "formats/ptx/scan.h"
#include "formats/ptx/token.h"
#include "run/splice/addresses.h"
#include "run/splice/changes.h"

#include <string.h>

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

static size_t line_breaks(Bytes text)
{
    size_t count = 0;
    const char *end = text.data + text.size;
    for (const char *at = memchr(text.data, '\n', text.size); at;
         at = memchr(at + 1, '\n', (size_t)(end - at - 1)))
        count++;
    return count;
}

static size_t lines_of(const PtxItem *item)
{
    return line_breaks(item->lead) + line_breaks(item->text);
}

// A function's lines start after the one on which the item before it ends.
static const char *find_lines(const Cut *cut, LineChanges *lines)
{
    size_t line = 1;
    for (size_t i = 0; i < cut->before->items.count; i++) {
        const PtxItem *old = &cut->before->items.items[i];
        const PtxItem *new = &cut->after->items.items[i];
        const size_t count = lines_of(old);
        if (map_get(&cut->is_changed, old->key)) {
            if (!bytes_start(old->lead, "\n") || !bytes_start(new->lead, "\n"))
                return str_format("%s shares a line with what comes before it", ptx_item_title(new));
            PUSH(lines, {line, count, lines_of(new)});
        }
        line += count;
    }
    return NULL;
}

// Returns how many of the kernel's line breaks it has.
static size_t add_stub(Buffer *out, const PtxItem *kernel)
{
    Bytes rest = kernel->text;
    Bytes token = token_next(&rest);
    while (token.size && *token.data != '{')
        token = token_next(&rest);
    const Bytes heading = {kernel->text.data, (size_t)(token.data - kernel->text.data)};
    buffer_add_bytes(out, heading.data, heading.size);
    buffer_add(out, "{ ret; }");
    return line_breaks(heading);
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
            continue;
        }
        size_t lines = 0;
        if (cut->has_stubs && item == body && item->is_kernel) {
            lines = add_stub(&out, item);
            ++*stubs;
        }
        for (size_t all = cut->keeps_lines ? line_breaks(item->text) : 0; lines < all; lines++)
            buffer_add_char(&out, '\n');
    }
    return buffer_bytes(&out);
}

const char *excerpt_make(const char *before, const char *after, Bytes cubin, Excerpt *excerpt)
{
    *excerpt = (Excerpt){0};
    // Such a call ties its kernel to every function whose address is taken.
    if (ptx_has_indirect_call(after))
        return "the file calls functions through pointers";
    Cut cut = {.before = ptx_parse("", before), .after = ptx_parse("", after)};
    if (!cut.before || !cut.after)
        return "its braces do not pair up";
    const Elf elf = elf_read(cubin);
    cut.keeps_lines = elf_section(&elf, ".nv_debug_ptx_txt");
    const char *why_not = find_changes(&cut);
    if (!why_not)
        why_not = add_callers(&cut);
    if (!why_not)
        why_not = find_reached(&cut, excerpt);
    if (!why_not && cut.keeps_lines)
        why_not = find_lines(&cut, &excerpt->lines);
    if (why_not)
        return why_not;
    keep_slots(&cut, slots_of(cubin));
    keep_variables(&cut);
    excerpt->before = cut_text(&cut, cut.before, &excerpt->stubs);
    excerpt->after = cut_text(&cut, cut.after, &excerpt->stubs);
    return NULL;
}
