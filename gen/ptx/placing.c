#include "ptx/placing.h"

#include "base/arena.h"
#include "ptx/edit_pairing.h"
#include "ptx/pairing.h"
#include "ptx/shapes.h"
#include "ptx/symbols.h"

#include <stdlib.h>
#include <sys/param.h>

// Statements of the old base that the edit removed, and those that it has in their place. Either may be none.
typedef struct {
    const Statement *old, *old_end, *edit, *edit_end;
} Hunk;

typedef struct {
    const Drift *drift;
    Rows rows;
    size_t next;    // the index after the twin of the last statement that had one
    size_t body;    // of the first statement in the new base's body
    bool *is_taken; // by index in the new base
    Map new_identities;
} Placer;

bool row_is_edited(const Row *row)
{
    if (row->old && row->edit)
        return !has_same_text(row->old, row->edit);
    return row->old || row->edit;
}

bool row_is_hint(const Row *row)
{
    return row->old && row->edit && row->old->plain_opcode == row->edit->plain_opcode &&
           row->old->operands == row->edit->operands && row_is_edited(row);
}

static void add_row(Placer *placer, Row row)
{
    row.order = placer->rows.rows.count;
    if (row.old)
        placer->rows.of_old[row.old->index] = row.order;
    if (row.edit)
        placer->rows.of_edit[row.edit->index] = row.order;
    if (row.now) {
        row.slot = 2 * row.now->index + 1;
        placer->is_taken[row.now->index] = true;
    }
    PUSH(&placer->rows.rows, row);
}

static void add_old(Placer *placer, const Statement *old)
{
    add_row(placer, (Row){old, old->edited, old->twin, .slot = 2 * placer->next, .old_index = old->index});
    if (old->twin)
        placer->next = old->twin->index + 1;
}

static bool adds_effect(Hunk hunk)
{
    for (const Statement *added = hunk.edit; added < hunk.edit_end; added++)
        if (added->has_effect)
            return true;
    return false;
}

// The effect of the old base that has `number` others before it.
static const Statement *effect_number(const Drift *drift, size_t number)
{
    size_t low = 0;
    for (size_t high = drift->old_base->statements.count - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (drift->old_effects[middle + 1] <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return &drift->old_base->statements.items[low];
}

static bool may_have_copies(const Drift *drift, const Statement *neighbour)
{
    return !neighbour->is_boundary && tally_count(&drift->new_families, neighbour->family);
}

// If code from around the hunk moved past another effect, the hunk may belong with either.
static bool keeps_neighbours(const Drift *drift, Hunk hunk, Window window)
{
    if (drift->extents[hunk.old->index].after >= window.before ||
        drift->extents[hunk.old_end->index].before <= window.after)
        return false;
    const Statement *before = hunk.old[-1].twin ? hunk.old[-1].twin : window.after;
    const Statement *after = hunk.old_end->twin ? hunk.old_end->twin : window.before;
    return window.after <= before && before < after && after <= window.before;
}

// An added load, store or fence needs the same ones around it as before.
static const char *doubt_effect_order(const Drift *drift, Hunk hunk, Window window)
{
    const size_t earlier = drift->old_effects[hunk.old->index];
    const size_t replaced = drift->old_effects[hunk.old_end->index] - earlier;
    const Statement *before = effect_number(drift, earlier - 1);
    const Statement *after = effect_number(drift, earlier + replaced);
    if (!before->twin || !after->twin)
        return "the code around it is gone";
    if (before->twin != window.after || after->twin != window.before ||
        !keeps_neighbours(drift, hunk, window))
        return "the compiler reordered the code around it";
    if (drift->new_effects[window.before->index] - drift->new_effects[window.after->index + 1] != replaced)
        return "the compiler put other code in the same place";
    if (before->is_boundary && after->is_boundary) {
        before = hunk.old - 1;
        after = hunk.old_end;
    }
    if (may_have_copies(drift, before) || may_have_copies(drift, after))
        return "new code looks like the code around it, and may be a copy";
    return NULL;
}

static bool is_free(const Placer *placer, const Statement *now)
{
    return !now->twin && !placer->is_taken[now->index];
}

// Whether the compiler added the same statements at `position`. The last brace has a twin, and ends the
// search.
static bool is_added_by_both(const Placer *placer, Hunk hunk, size_t position)
{
    const Statement *now = &placer->drift->new_base->statements.items[position];
    for (const Statement *added = hunk.edit; added < hunk.edit_end; added++, now++) {
        const bool may_have_moved = tally_count(&placer->drift->lost_shapes, added->shape);
        if (!is_free(placer, now) || !is_renamed_as(added, now) || may_have_moved)
            return false;
    }
    return true;
}

static const char *identity_text(const Statement *statement)
{
    return str_format("%jx", (uintmax_t)identity_of(statement));
}

// Both sides may add a directive, or the first register of some type. There can be only one of each.
static const Statement *added_namesake(const Placer *placer, const Statement *added)
{
    if (added->kind != STATEMENT_DIRECTIVE && !declares_range(added))
        return NULL;
    const Statement *now = map_get(&placer->new_identities, identity_text(added));
    if (!now || !is_free(placer, now) || (declares_range(added) && added->shape != now->shape))
        return NULL;
    return now;
}

static bool is_code(const Statement *statement)
{
    return statement->kind != STATEMENT_DIRECTIVE && statement->kind != STATEMENT_DECLARATION;
}

static void add_hunk(Placer *placer, Hunk hunk)
{
    for (const Statement *old = hunk.old; old < hunk.old_end; old++)
        add_old(placer, old);
    if (hunk.edit == hunk.edit_end)
        return;
    const Drift *drift = placer->drift;
    const Window window = {drift->windows[hunk.old->index].after, drift->windows[hunk.old_end->index].before};
    size_t position = placer->next;
    const char *doubt = NULL;
    if (hunk.edit->kind == STATEMENT_DIRECTIVE) {
        position = MIN(position, placer->body - 1);
    } else if (!window.after || !window.before || window.after >= window.before) {
        doubt = "the code around it was moved or removed";
    } else {
        position = MIN(MAX(position, window.after->index + 1), window.before->index);
        if (adds_effect(hunk))
            doubt = doubt_effect_order(drift, hunk, window);
    }
    const bool by_both = is_added_by_both(placer, hunk, position);
    for (const Statement *added = hunk.edit; added < hunk.edit_end; added++) {
        Row row = {.edit = added, .slot = 2 * position, .old_index = hunk.old_end->index};
        row.now = added_namesake(placer, added);
        if (by_both)
            row.now = &drift->new_base->statements.items[position + (size_t)(added - hunk.edit)];
        row.is_agreed = row.now && row.now->shape == added->shape;
        if (row.now && !row.is_agreed)
            row.doubt = "both sides added it";
        else if (!row.now && is_code(added))
            row.doubt = doubt;
        if (row.is_agreed && declares_range(added))
            added->mentions.items[0].symbol->twin = row.now->mentions.items[0].symbol;
        add_row(placer, row);
    }
}

// The compiler may have moved a use above the statement that an added declaration follows.
static void raise_declarations(Rows *rows)
{
    size_t earliest = SIZE_MAX;
    for (size_t i = rows->rows.count; i--;) {
        Row *row = &rows->rows.items[i];
        if (row->edit && !row->old && !row->now && row->edit->kind == STATEMENT_DECLARATION)
            row->slot = MIN(row->slot, earliest - earliest % 2);
        if (row->edit)
            earliest = MIN(earliest, row->slot);
    }
}

Rows rows_place(const Drift *drift, const Listing *edit)
{
    const Listing *old_base = drift->old_base;
    Placer placer = {.drift = drift,
                     .is_taken = arena_alloc(drift->new_base->statements.count * sizeof(bool))};
    placer.rows.of_old = arena_alloc(old_base->statements.count * sizeof(size_t));
    placer.rows.of_edit = arena_alloc(edit->statements.count * sizeof(size_t));
    EACH (now, drift->new_base->statements) {
        if (now->kind == STATEMENT_OPEN)
            placer.body = now->index + 1;
        if (!now->twin && identity_of(now))
            map_put(&placer.new_identities, identity_text(now), now);
    }
    Hunk hunk = {.old = old_base->statements.items, .edit = edit->statements.items};
    EACH (old, old_base->statements) {
        if (!old->edited)
            continue;
        add_hunk(&placer, (Hunk){hunk.old, old, hunk.edit, old->edited});
        add_old(&placer, old);
        hunk = (Hunk){.old = old + 1, .edit = old->edited + 1};
    }
    raise_declarations(&placer.rows);
    EACH (now, drift->new_base->statements)
        if (!placer.is_taken[now->index])
            add_row(&placer, (Row){.now = now});
    return placer.rows;
}

static int compare_rows(const void *left, const void *right)
{
    const Row *a = left;
    const Row *b = right;
    if (a->slot != b->slot)
        return a->slot < b->slot ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void rows_sort(Rows *rows)
{
    qsort(rows->rows.items, rows->rows.count, sizeof(Row), compare_rows);
}
