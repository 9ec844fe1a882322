#include "edits/changes/check.h"

#include "formats/ptx/declaration.h"

#include <string.h>

static bool has_same_storage(const PtxVariable *old, const PtxVariable *now)
{
    return old->size == now->size && old->is_managed == now->is_managed && old->is_extern == now->is_extern &&
           str_equal(old->space, now->space) && str_equal(old->opaque_type, now->opaque_type);
}

static size_t aligned(size_t offset, size_t alignment)
{
    return alignment ? (offset + alignment - 1) / alignment * alignment : offset;
}

// The host relies on the size and the offset of each.
static bool has_same_parameters(const PtxItem *old_kernel, const PtxItem *kernel)
{
    const DeclaredList old = parameters_of(old_kernel);
    const DeclaredList now = parameters_of(kernel);
    size_t end = 0;
    for (size_t i = 0; i < old.count && old.count == now.count; i++) {
        const size_t offset = aligned(end, old.items[i].alignment);
        if (!has_same_storage(&old.items[i], &now.items[i]) || aligned(end, now.items[i].alignment) != offset)
            return false;
        end = offset + old.items[i].size;
    }
    return old.count == now.count;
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
    const PtxVariable variable = variables_of(item).items[0];
    return !str_equal(variable.space, "shared") && !variable.is_extern;
}

static bool check_kernel(const PtxModule *compiled, const PtxModule *edited, const PtxItem *item)
{
    const PtxItem *other = ptx_find(edited, item->key);
    if (!other || !other->is_kernel)
        return refuse_missing(compiled, edited, item);
    return has_same_parameters(item, other) ||
           fail("the parameters of %s no longer match the host stub", ptx_item_title(item)) ||
           hint("the host code relies on them, so change them in the source") ||
           fail_place(ptx_place(edited, other));
}

static bool check_variable(const PtxModule *compiled, const PtxModule *edited, const PtxItem *item)
{
    const PtxItem *other = ptx_find(edited, item->key);
    if (!other)
        return refuse_missing(compiled, edited, item);
    const PtxVariable old = variables_of(item).items[0];
    const PtxVariable now = variables_of(other).items[0];
    if (!has_same_storage(&old, &now))
        return fail("the type and size of %s no longer match the host stub", ptx_item_title(item)) ||
               hint("the host code relies on them, so change them in the source") ||
               fail_place(ptx_place(edited, other));
    return now.alignment >= old.alignment ||
           fail("%s is aligned to %zu bytes, and the compiler's code relies on %zu", ptx_item_title(item),
                now.alignment, old.alignment) ||
           hint("raise the alignment again, or lower it in the source") ||
           fail_place(ptx_place(edited, other));
}

bool check_against_stub(const PtxModule *compiled, const PtxModule *edited)
{
    EACH (item, compiled->items) {
        const PtxItem *other = ptx_find(edited, item->key);
        if (other && bytes_equal(item->text, other->text))
            continue;
        if (item->kind == ITEM_FUNCTION && item->is_kernel && !check_kernel(compiled, edited, item))
            return false;
        if (is_registered_data(item) && !check_variable(compiled, edited, item))
            return false;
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
