// The changes of the edit that cannot be written into the new base at all.
#include "edits/merge/placing.h"

#include "edits/merge/pairing.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/symbols.h"

#include <sys/param.h>

static const char *mnemonic_of(const Statement *statement)
{
    const Bytes mnemonic = opcode_mnemonic(statement->opcode);
    return str_copy(mnemonic.data, mnemonic.size);
}

// What has no twin may also live on inside of another instruction.
static bool is_removed_by_both(const MergeRow *row, const Map *new_mnemonics)
{
    if (row->edit || row->old->moved || map_get(new_mnemonics, mnemonic_of(row->old)))
        return false;
    EACH (mention, row->old->mentions)
        if (mention->is_write && mention->symbol->edited)
            return false;
    return true;
}

static bool is_agreed(const MergeRow *row, const Map *new_mnemonics)
{
    if (!row->old)
        return row->is_agreed;
    // The new base may need a range that the edit no longer does.
    if (!row->edit && !row->old->moved && declares_range(row->old))
        return true;
    if (!row->now)
        return is_removed_by_both(row, new_mnemonics);
    if (!row->edit)
        return false;
    if (row_is_hint(row) && bytes_equal(row->edit->opcode, row->now->opcode))
        return true;
    return is_renamed_as(row->edit, row->now);
}

// Reads may trade places, but no mention may pass a write.
static bool is_out_of_order(const MergeRows *rows, const PtxSymbol *symbol)
{
    size_t last_write = 0;
    size_t last = 0;
    EACH (mention, symbol->mentions) {
        const MergeRow *row = &rows->rows.items[rows->of_edit[(*mention)->statement->index]];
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

static const char *conflict_in_names(const Statement *edit)
{
    EACH (mention, edit->mentions) {
        const PtxSymbol *symbol = mention->symbol;
        if (symbol->kind == SYMBOL_RANGE)
            continue;
        if (symbol->edited && !symbol->twin)
            return str_format("%s has no certain counterpart", symbol->name);
        if (symbol->is_out_of_order)
            return str_format("the compiler reordered the code that uses %s", symbol->name);
    }
    return NULL;
}

static const char *conflict_in(const MergeRow *row)
{
    const Statement *old = row->old;
    if (old && !row->now)
        return "the compiler replaced or removed it";
    if (row_is_hint(row) && bytes_equal(old->opcode, row->now->opcode))
        return NULL;
    if (old && !old->is_same) {
        // With other registers alone, it can still be removed, or get another opcode.
        const bool is_possible = row->edit ? row->edit->operands == old->operands : !old->moved;
        return is_possible && old->shape == row->now->shape ? NULL : "both sides changed it";
    }
    return row->edit ? conflict_in_names(row->edit) : NULL;
}

void conflicts_find(const Listing *edit, const Listing *new_base, MergeRows *rows)
{
    Map new_mnemonics = {0};
    EACH (statement, new_base->statements)
        if (!statement->twin || statement->twin->shape != statement->shape)
            map_add(&new_mnemonics, mnemonic_of(statement));
    EACH (symbol, edit->symbols)
        (*symbol)->is_out_of_order = is_out_of_order(rows, *symbol);
    EACH (row, rows->rows) {
        if (!row_is_edited(row))
            continue;
        row->is_agreed = is_agreed(row, &new_mnemonics);
        if (!row->is_agreed && !row->conflict)
            row->conflict = conflict_in(row);
    }
    // Half a move would lose the statement, or double it.
    EACH (row, rows->rows) {
        if (!row->edit || !row->edit->moved)
            continue;
        MergeRow *from = &rows->rows.items[rows->of_old[row->edit->moved->index]];
        row->conflict = from->conflict = str_or(from->conflict, row->conflict);
    }
}
