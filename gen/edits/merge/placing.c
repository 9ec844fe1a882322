#include "edits/merge/placing.h"

#include "base/arena.h"
#include "edits/merge/edit_pairing.h"
#include "edits/merge/pairing.h"
#include "formats/ptx/shapes.h"
#include "formats/ptx/symbols.h"

#include <stdlib.h>
#include <sys/param.h>

// Statements of the old base that the edit removed, and those that it has in their place. Either may be none.
typedef struct {
    const Statement *old, *old_end, *edit, *edit_end;
} Hunk;

// A stretch of the new base, between two of its statements.
typedef struct {
    const Statement *after, *before;
} Window;

typedef struct {
    const Listing *new_base;
    // By index in the old base, where the place before that statement may now be: after the twins of all
    // earlier effects of its block, and before those of all later ones.
    const Window *windows;
    MergeRows rows;
    size_t next;    // the index after the twin of the last statement that had one
    size_t body;    // of the first statement in the new base's body
    bool *is_taken; // by index in the new base
    Map new_identities;
} Placer;

bool row_is_edited(const MergeRow *row)
{
    if (row->old && row->edit)
        return !has_same_text(row->old, row->edit);
    return row->old || row->edit;
}

bool row_is_carried(const MergeRow *row)
{
    return row_is_edited(row) && !row->is_agreed && !row->conflict &&
           !declares_registers(row->edit ? row->edit : row->old);
}

bool row_is_hint(const MergeRow *row)
{
    return row->old && row->edit && row->old->plain_opcode == row->edit->plain_opcode &&
           row->old->operands == row->edit->operands && row_is_edited(row);
}

static const Window *find_windows(const Listing *old_base)
{
    Window *windows = arena_alloc(old_base->statements.count * sizeof *windows);
    const Statement *limit = NULL;
    EACH (statement, old_base->statements) {
        windows[statement->index].after = limit;
        const Statement *twin = statement->has_effect ? statement->twin : NULL;
        if (twin && (statement->is_boundary || !limit || twin > limit))
            limit = twin;
    }
    for (size_t i = old_base->statements.count; i--;) {
        const Statement *statement = &old_base->statements.items[i];
        const Statement *twin = statement->has_effect ? statement->twin : NULL;
        if (twin && (statement->is_boundary || !limit || twin < limit))
            limit = twin;
        windows[i].before = limit;
    }
    return windows;
}

static void add_row(Placer *placer, MergeRow row)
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
    add_row(placer,
            (MergeRow){old, old->edited, old->twin, .slot = 2 * placer->next, .old_index = old->index});
    if (old->twin)
        placer->next = old->twin->index + 1;
}

static bool is_free(const Placer *placer, const Statement *now)
{
    return !now->twin && !placer->is_taken[now->index];
}

// Whether the compiler added the same statements at `position`. The last brace has a twin, and ends the
// search.
static bool is_added_by_both(const Placer *placer, Hunk hunk, size_t position)
{
    const Statement *now = &placer->new_base->statements.items[position];
    for (const Statement *added = hunk.edit; added < hunk.edit_end; added++, now++)
        if (!is_free(placer, now) || !is_renamed_as(added, now))
            return false;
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
    const Window window = {placer->windows[hunk.old->index].after,
                           placer->windows[hunk.old_end->index].before};
    size_t position = placer->next;
    const char *conflict = NULL;
    if (hunk.edit->kind == STATEMENT_DIRECTIVE) {
        position = MIN(position, placer->body - 1);
    } else if (!window.after || !window.before || window.after >= window.before) {
        conflict = "the code around it was moved or removed";
    } else {
        position = MIN(MAX(position, window.after->index + 1), window.before->index);
    }
    const bool by_both = is_added_by_both(placer, hunk, position);
    for (const Statement *added = hunk.edit; added < hunk.edit_end; added++) {
        MergeRow row = {.edit = added, .slot = 2 * position, .old_index = hunk.old_end->index};
        row.now = added_namesake(placer, added);
        if (by_both)
            row.now = &placer->new_base->statements.items[position + (size_t)(added - hunk.edit)];
        row.is_agreed = row.now && row.now->shape == added->shape;
        if (row.now && !row.is_agreed)
            row.conflict = "both sides added it";
        else if (!row.now && is_code(added))
            row.conflict = conflict;
        if (row.is_agreed && declares_range(added))
            added->mentions.items[0].symbol->twin = row.now->mentions.items[0].symbol;
        add_row(placer, row);
    }
}

// The compiler may have moved a use above the statement that an added declaration follows.
static void raise_declarations(MergeRows *rows)
{
    size_t earliest = SIZE_MAX;
    for (size_t i = rows->rows.count; i--;) {
        MergeRow *row = &rows->rows.items[i];
        if (row->edit && !row->old && !row->now && row->edit->kind == STATEMENT_DECLARATION)
            row->slot = MIN(row->slot, earliest - earliest % 2);
        if (row->edit)
            earliest = MIN(earliest, row->slot);
    }
}

MergeRows rows_place(const Listing *old_base, const Listing *edit, const Listing *new_base)
{
    Placer placer = {.new_base = new_base,
                     .windows = find_windows(old_base),
                     .is_taken = arena_alloc(new_base->statements.count * sizeof(bool))};
    placer.rows.of_old = arena_alloc(old_base->statements.count * sizeof(size_t));
    placer.rows.of_edit = arena_alloc(edit->statements.count * sizeof(size_t));
    EACH (now, new_base->statements) {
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
    EACH (now, new_base->statements)
        if (!placer.is_taken[now->index])
            add_row(&placer, (MergeRow){.now = now});
    return placer.rows;
}

static int compare_rows(const void *left, const void *right)
{
    const MergeRow *a = left;
    const MergeRow *b = right;
    if (a->slot != b->slot)
        return a->slot < b->slot ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void rows_sort(MergeRows *rows)
{
    qsort(rows->rows.items, rows->rows.count, sizeof(MergeRow), compare_rows);
}
