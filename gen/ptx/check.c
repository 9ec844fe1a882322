#include "ptx/check.h"

#include "ptx/token.h"

#include <string.h>

// The sizes, alignments and lengths of the parameters, or of a variable: all that the host relies on.
static const char *layout_of(const PtxItem *item)
{
    Buffer layout = {0};
    Bytes rest = item->text;
    bool inside = !item->is_kernel;
    bool is_pointer = false;
    // A variable's attributes are in parentheses too.
    const char *ends = item->is_kernel ? "){" : "=";
    for (Bytes token = token_next(&rest); token.size && !strchr(ends, *token.data);
         token = token_next(&rest)) {
        const char *word = str_copy(token.data, token.size);
        const char *digits = word + strcspn(word, "0123456789");
        // What follows .ptr describes the memory pointed at.
        is_pointer = str_equal(word, ".ptr") || (is_pointer && *word != ',');
        const bool counts = inside && !is_pointer && !token_is_name(token);
        if (counts && *digits)
            buffer_format(&layout, "%s%s ", *word == '.' ? "b" : "", digits);
        else if (counts && str_among(word, ", .managed .const .global"))
            buffer_format(&layout, "%s ", word);
        inside |= *word == '(';
    }
    return buffer_text(&layout);
}

static bool refuse_missing(const PtxModule *compiled, const PtxModule *edited, const PtxItem *item)
{
    fail("the host stub registers the %s %s, which %s no longer has", item->is_kernel ? "kernel" : "variable",
         ptx_item_title(item), edited->path);
    EACH (other, edited->items)
        if (other->kind == item->kind && other->is_kernel == item->is_kernel &&
            !ptx_find(compiled, other->key))
            fail_place(ptx_place(edited, other));
    return hint("its name must stay %s; rename or remove it in the source", item->name);
}

static bool is_registered_data(const PtxItem *item)
{
    if (item->kind != ITEM_VARIABLE || item->is_generated)
        return false;
    if (str_starts(item->name, "__cudart_") || str_starts(item->name, "__const_"))
        return false;
    const Bytes heading = {item->text.data, strcspn(item->text.data, "=;{")};
    return !bytes_contain(heading, ".shared") && !bytes_contain(heading, ".extern");
}

bool check_against_stub(const PtxModule *compiled, const PtxModule *edited)
{
    EACH (item, compiled->items) {
        const bool is_data = is_registered_data(item);
        const bool is_kernel = item->kind == ITEM_FUNCTION && item->is_kernel;
        if (!is_data && !is_kernel)
            continue;
        const PtxItem *other = ptx_find(edited, item->key);
        if (!other || other->is_kernel != item->is_kernel)
            return refuse_missing(compiled, edited, item);
        if (!bytes_equal(item->text, other->text) && !str_equal(layout_of(item), layout_of(other)))
            return fail("the %s of %s no longer match the host stub",
                        is_data ? "type and size" : "parameters", ptx_item_title(item)) ||
                   hint("the host code relies on them, so change them in the source") ||
                   fail_place(ptx_place(edited, other));
    }
    return true;
}

// Its declaration counts too.
static bool is_changed(Changes changes, const PtxItem *item)
{
    const Change *change = changes_find(changes, item->key);
    if (!change && item->kind == ITEM_DECLARATION)
        change = changes_find(changes, str_concat("function ", item->name));
    return change && change->item;
}

const char *with_strong_edits(const PtxModule *module, Changes changes)
{
    Buffer text = {0};
    EACH (item, module->items) {
        size_t dropped = 0;
        buffer_add_bytes(&text, item->lead.data, item->lead.size);
        if (item->is_weak && bytes_start(item->text, ".weak") && is_changed(changes, item)) {
            buffer_add(&text, ".visible");
            dropped = strlen(".weak");
        }
        buffer_add_bytes(&text, item->text.data + dropped, item->text.size - dropped);
    }
    return buffer_text(&text);
}
