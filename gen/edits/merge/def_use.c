// An edit and the compiler's change can part a register's write from its reads without touching the same
// statement. ptxas takes such code in silence, and it is easily missed in a proposal.
#include "edits/merge/placing.h"

typedef VEC(const Statement *) Readers;

static bool is_register_read(const Mention *mention)
{
    return !mention->is_write && mention->symbol->kind == SYMBOL_REGISTER;
}

// Whether the result has a statement here that the edit's author has not seen.
static bool has_new_code(const MergeRow *row)
{
    return row->now && !row->conflict && (!row->old || (row->edit && !row->old->is_same));
}

// For a register of the new base.
static bool has_lost_all_writes(const PtxSymbol *symbol)
{
    const PtxSymbol *old = symbol->twin;
    return old && old->writes && !(old->edited && old->edited->writes);
}

// A write that comes back joins `readers`, since it needs its own inputs.
static void restore_writes(MergeRows *rows, const PtxSymbol *symbol, Readers *readers)
{
    EACH (mention, symbol->mentions) {
        const Statement *writer = (*mention)->statement;
        if (!(*mention)->is_write || !writer->twin)
            continue;
        MergeRow *row = &rows->rows.items[rows->of_old[writer->twin->index]];
        if (!row_is_carried(row))
            continue;
        if (row->edit || writer->has_effect || symbol->writes > 1) {
            row->conflict = str_format("the compiler's new code reads %s", symbol->name);
        } else {
            row->is_agreed = true;
            PUSH(readers, writer);
        }
    }
}

// `symbol` is the edit's, and has a twin.
static bool has_lost_all_reads(const MergeRows *rows, const MergeRow *write, const PtxSymbol *symbol)
{
    bool was_read = false;
    EACH (mention, symbol->mentions) {
        const Statement *reader = (*mention)->statement;
        if (!is_register_read(*mention) || reader->index <= write->edit->index)
            continue;
        const MergeRow *row = &rows->rows.items[rows->of_edit[reader->index]];
        if (!row->old || row->old->is_same || row->conflict)
            return false;
        was_read = true;
    }
    EACH (mention, symbol->twin->mentions)
        if (is_register_read(*mention) && 2 * (*mention)->statement->index >= write->slot)
            return false;
    return was_read;
}

static void find_dead_writes(MergeRows *rows)
{
    EACH (row, rows->rows) {
        if (row->old || !row_is_carried(row))
            continue;
        EACH (mention, row->edit->mentions) {
            const PtxSymbol *symbol = mention->symbol;
            if (mention->is_write && symbol->twin && has_lost_all_reads(rows, row, symbol))
                row->conflict =
                    str_format("the compiler's new code no longer reads %s after this", symbol->twin->name);
        }
    }
}

void def_use_repair(MergeRows *rows)
{
    Readers readers = {0};
    EACH (row, rows->rows)
        if (has_new_code(row))
            PUSH(&readers, row->now);
    for (size_t i = 0; i < readers.count; i++) {
        const Statement *reader = readers.items[i];
        EACH (mention, reader->mentions)
            if (is_register_read(mention) && has_lost_all_writes(mention->symbol))
                restore_writes(rows, mention->symbol, &readers);
    }
    find_dead_writes(rows);
}
