// PTX knows a parameter only by its place. If two of one type trade places in the source, that shows only in
// how the compiler's code uses them.
#include "base/arena.h"
#include "edits/merge/interference.h"
#include "edits/merge/pairing.h"
#include "formats/ptx/statements.h"

// Whether the edit reads a parameter, or a register, that the code which it replaces does not name.
static bool has_new_input(const Listing *old_base, const MergeRows *rows)
{
    bool *is_named = arena_alloc(old_base->symbols.count * sizeof *is_named);
    EACH (row, rows->rows)
        if (row_is_carried(row) && row->old)
            EACH (mention, row->old->mentions)
                is_named[mention->symbol->index] = true;
    EACH (row, rows->rows) {
        if (!row_is_carried(row) || !row->edit)
            continue;
        if (bytes_start(row->edit->opcode, "ld.param"))
            return true;
        EACH (mention, row->edit->mentions)
            if (mention->symbol->edited && !is_named[mention->symbol->edited->index])
                return true;
    }
    return false;
}

static bool loads_same_parameter(const DependenceGraph *graph, const Effects *load)
{
    EACH (statement, graph->listing->statements) {
        const Effects *other = &graph->effects[statement->index];
        if (other->space == SPACE_PARAM && other->base_shape == load->base_shape &&
            other->offset == load->offset)
            return true;
    }
    return false;
}

static bool holds_parameter(const PtxSymbol *symbol)
{
    const Statement *definition = symbol->definition;
    if (definition && opcode_among(definition->opcode, "cvta"))
        definition = LAST(definition->mentions).symbol->definition;
    return definition && bytes_start(definition->opcode, "ld.param");
}

static const Statement *lost_use(const Listing *old_base)
{
    EACH (symbol, old_base->symbols) {
        if (!holds_parameter(*symbol))
            continue;
        EACH (mention, (*symbol)->mentions) {
            const Statement *statement = (*mention)->statement;
            const Mention *other = mention_in_twin(*mention);
            const bool is_other_load =
                (*mention)->is_write && other && other->statement->shape != statement->shape;
            if (!other || other->symbol != (*symbol)->twin || is_other_load)
                return statement;
        }
    }
    return NULL;
}

static bool loads_unused_parameter(const DependenceGraph *old_base, const MergeRow *row)
{
    if (!row_is_carried(row) || !row->edit || !bytes_start(row->edit->opcode, "ld.param"))
        return false;
    const Effects load = effects_of(row->edit);
    return !loads_same_parameter(old_base, &load);
}

const Statement *difference_in_parameter_use(const Differences *differences, const MergeRows *rows)
{
    const DependenceGraph *old_base = differences->old.graph;
    if (!has_new_input(old_base->listing, rows))
        return NULL;
    // A parameter that the compiler's code never read has no use to go by, so any change counts.
    const Slice *changed = differences->now.members.count ? &differences->now : &differences->old;
    EACH (row, rows->rows)
        if (changed->members.count && loads_unused_parameter(old_base, row))
            return changed->members.items[0];
    return lost_use(old_base->listing);
}
