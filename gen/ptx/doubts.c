#include "ptx/doubts.h"

#include "ptx/pairing.h"
#include "ptx/shapes.h"
#include "ptx/symbols.h"

#include <sys/param.h>
#include <xxhash.h>

typedef struct {
    const Drift *drift;
    Rows *rows;
    Tally families, hints, edited_outlines;
} Judge;

static const Row *row_of_edit(const Judge *judge, const Statement *statement)
{
    return &judge->rows->rows.items[judge->rows->of_edit[statement->index]];
}

static uint64_t hint_key(const Row *row)
{
    return XXH3_64bits_withSeed(row->edit->opcode.data, row->edit->opcode.size, row->old->family);
}

static bool has_same_readers(const Symbol *symbol)
{
    return symbol->twin && !symbol->lost_reader && !symbol->gained_reader;
}

static const char *doubt_identity(const Judge *judge, const Statement *old)
{
    const Drift *drift = judge->drift;
    const Statement *now = old->twin;
    if (identity_of(old))
        return NULL;
    if (old->opener->twin != now->opener && old->closer->twin != now->closer)
        return "the compiler moved it to another block";
    if (tally_count(&drift->new_families, old->family))
        return "new code looks like it, and may be a copy";
    // The copies of an unrolled loop may differ in a constant. The edit then changed several.
    const bool is_series =
        old->family == old->shape && tally_count(&judge->edited_outlines, old->outline) > 1;
    if (is_series && tally_count(&drift->new_outlines, old->outline))
        return "new code looks like it, and may be a copy";
    return NULL;
}

static const char *doubt_lookalikes(const Judge *judge, const Statement *old)
{
    const size_t lost_itself = old->shape == old->twin->shape ? 0 : 1;
    if (old->is_contested || tally_count(&judge->drift->lost_shapes, old->shape) > lost_itself)
        return "it cannot be told from another that looks like it";
    return NULL;
}

// A hint fits the same access at another address too.
static const char *doubt_hint(const Judge *judge, const Row *row)
{
    const Statement *old = row->old;
    if (!bytes_equal(old->opcode, row->now->opcode) || old->family != row->now->family)
        return "both sides changed it";
    bool keeps_role = false;
    EACH (mention, old->mentions) {
        const Symbol *symbol = mention->symbol;
        if (!mention->is_write)
            continue;
        if (symbol->twin && symbol->twin->mentions.count > symbol->mentions.count)
            return "new code uses its result too";
        keeps_role = has_same_readers(symbol);
    }
    const char *doubt = doubt_identity(judge, old);
    // If all of a family got the hint, it does not matter which is which.
    if (doubt || tally_count(&judge->hints, hint_key(row)) == tally_count(&judge->families, old->family))
        return doubt;
    if (!old->is_same && !keeps_role)
        return "both sides changed it";
    return doubt_lookalikes(judge, old);
}

// For a statement that the edit changed, moved or removed.
static const char *doubt_old(const Judge *judge, const Statement *old)
{
    if (!old->is_same)
        return "both sides changed it";
    EACH (mention, old->mentions) {
        const Symbol *symbol = mention->symbol;
        if (!mention->is_write)
            continue;
        if (symbol->gained_reader)
            return "new code uses its result too";
        if (old->moved)
            continue;
        if (symbol->lost_reader || symbol->has_other_writers)
            return "its result is used in another way now";
        if (symbol->feeds_changed_sum && (is_linear(old) || is_bitwise(old)))
            return "the compiler may have folded it into a constant further on";
    }
    const char *doubt = doubt_identity(judge, old);
    return doubt ? doubt : doubt_lookalikes(judge, old);
}

static const char *doubt_mention(const Mention *mention)
{
    const Symbol *symbol = mention->symbol;
    const Symbol *old = symbol->edited;
    if (symbol->kind == SYMBOL_RANGE)
        return NULL;
    if (old && !old->twin)
        return str_format("%s has no certain counterpart", symbol->name);
    if (symbol->is_out_of_order)
        return str_format("the compiler reordered the code that uses %s", symbol->name);
    if (!old || symbol->kind == SYMBOL_LABEL)
        return NULL;
    if (mention->is_write && !mention->statement->moved && !has_same_readers(old))
        return str_format("%s is used in another way now", symbol->name);
    // The edit's code may take the operands of the code that it replaces, whatever they hold.
    const bool has_other_value = old->has_other_value || (old->lost_reader && !mention->is_address);
    if (old->has_other_writers || (has_other_value && !old->is_replaced_operand))
        return str_format("%s may hold another value now", symbol->name);
    return NULL;
}

static bool is_kept_operand(const Row *row, size_t position)
{
    if (!row->old || position >= row->old->mentions.count)
        return false;
    const Mention *before = &row->old->mentions.items[position];
    const Mention *mention = &row->edit->mentions.items[position];
    return before->symbol->edited == mention->symbol && before->is_write == mention->is_write;
}

static bool has_break(const Drift *drift, size_t a, size_t b)
{
    return drift->breaks[MAX(a, b) + 1] != drift->breaks[MIN(a, b) + 1];
}

// A jump that the edit made or removed decides about all that lies between it and its label.
static bool spans_change(const Judge *judge, const Row *row, const Statement *statement)
{
    EACH (mention, statement->mentions) {
        const Symbol *label = mention->symbol;
        if (label->kind != SYMBOL_LABEL)
            continue;
        const Statement *ends[] = {label->mentions.items[0]->statement, LAST(label->mentions)->statement};
        for (size_t i = 0; i < COUNT(ends); i++) {
            const size_t end =
                statement == row->old ? ends[i]->index : row_of_edit(judge, ends[i])->old_index;
            if (has_break(judge->drift, row->old_index, end))
                return true;
        }
    }
    return false;
}

static bool crosses_added_effect(const Judge *judge, const Row *row)
{
    const Statement *from = row->edit->moved->twin;
    if (!from || !from->has_effect)
        return false;
    return judge->drift->added_effects[from->index] != judge->drift->added_effects[row->slot / 2];
}

// For a statement that the edit changed, moved or added.
static const char *doubt_edit(const Judge *judge, const Row *row)
{
    const Statement *edit = row->edit;
    for (size_t i = 0; i < edit->mentions.count; i++) {
        const char *doubt = is_kept_operand(row, i) ? NULL : doubt_mention(&edit->mentions.items[i]);
        if (doubt)
            return doubt;
    }
    if (edit->moved)
        return crosses_added_effect(judge, row) ? "it would move past new code" : NULL;
    if (!row->old && !edit->is_boundary && tally_count(&judge->drift->outdated_shapes, edit->shape))
        return "it may be a copy of code that the compiler changed";
    return NULL;
}

// What has no twin may also live on inside of another instruction.
static bool is_removed_by_both(const Judge *judge, const Row *row)
{
    if (row->edit || row->old->moved || tally_count(&judge->drift->new_mnemonics, mnemonic_key(row->old)))
        return false;
    // Of two fences, each side may have removed another.
    if (row->old->family == row->old->shape && tally_count(&judge->families, row->old->family) > 1)
        return false;
    EACH (mention, row->old->mentions)
        if (mention->is_write && mention->symbol->edited)
            return false;
    return true;
}

static bool is_agreed(const Judge *judge, const Row *row)
{
    if (!row->old)
        return row->is_agreed;
    // The new base may need a range that the edit no longer does.
    if (!row->edit && !row->old->moved && declares_range(row->old))
        return true;
    if (!row->now)
        return is_removed_by_both(judge, row);
    if (!row->edit)
        return false;
    if (row_is_hint(row) && bytes_equal(row->edit->opcode, row->now->opcode))
        return true;
    return is_renamed_as(row->edit, row->now);
}

static const char *doubt_row(const Judge *judge, const Row *row)
{
    if (row->old && !row->now)
        return "the compiler replaced or removed it";
    if (row_is_hint(row))
        return doubt_hint(judge, row);
    const char *doubt = row->old ? doubt_old(judge, row->old) : NULL;
    if (!doubt && row->edit)
        doubt = doubt_edit(judge, row);
    if (doubt)
        return doubt;
    if ((row->old && spans_change(judge, row, row->old)) ||
        (row->edit && spans_change(judge, row, row->edit)))
        return "the compiler changed the code that this jump spans";
    return NULL;
}

// Reads may trade places, but no mention may pass a write.
static bool is_out_of_order(const Judge *judge, const Symbol *symbol)
{
    size_t last_write = 0;
    size_t last = 0;
    EACH (mention, symbol->mentions) {
        const Row *row = row_of_edit(judge, (*mention)->statement);
        if (row->old && !row->now)
            continue;
        if (row->slot < ((*mention)->is_write ? last : last_write))
            return true;
        last = MAX(last, row->slot);
        if ((*mention)->is_write)
            last_write = row->slot;
    }
    return false;
}

static void survey_edit(Judge *judge, const Listing *edit)
{
    EACH (row, judge->rows->rows) {
        if (!row->old)
            continue;
        PUSH(&judge->families, row->old->family);
        if (row_is_hint(row)) {
            PUSH(&judge->hints, hint_key(row));
        } else if (row_is_edited(row)) {
            PUSH(&judge->edited_outlines, row->old->outline);
            EACH (mention, row->old->mentions)
                mention->symbol->is_replaced_operand = true;
        }
    }
    tally_sort(&judge->families);
    tally_sort(&judge->hints);
    tally_sort(&judge->edited_outlines);
    EACH (symbol, edit->symbols)
        (*symbol)->is_out_of_order = is_out_of_order(judge, *symbol);
}

void doubts_raise(const Drift *drift, const Listing *edit, Rows *rows)
{
    Judge judge = {.drift = drift, .rows = rows};
    survey_edit(&judge, edit);
    EACH (row, rows->rows) {
        if (!row_is_edited(row))
            continue;
        row->is_agreed = is_agreed(&judge, row);
        if (!row->is_agreed && !row->doubt)
            row->doubt = doubt_row(&judge, row);
    }
    // Half a move would lose the statement, or double it.
    EACH (row, rows->rows) {
        if (!row->edit || !row->edit->moved)
            continue;
        Row *from = &rows->rows.items[rows->of_old[row->edit->moved->index]];
        row->doubt = from->doubt = str_or(from->doubt, row->doubt);
    }
}
