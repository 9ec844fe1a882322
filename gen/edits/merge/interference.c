#include "edits/merge/interference.h"

#include "base/arena.h"
#include "edits/merge/pairing.h"
#include "edits/merge/value_numbers.h"
#include "formats/ptx/shapes.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/symbols.h"

#include <sys/param.h>

// What the edit can influence in each base, for values that it changes in one way.
typedef struct {
    Slice old, now;
    const uint64_t *old_numbers, *edit_numbers;
} Influence;

typedef struct {
    const Differences *differences;
    const MergeRows *rows;
    const DependenceGraph *edit;
    Influence exact; // values that are now something else
    Influence rough; // those that only differ by rounding, or by a floating-point constant
    bool *is_traced; // by the index of an old symbol

    bool needs_same_effects;
    bool needs_same_order;
    bool reorders_memory;
    size_t last_new_effect; // its place in the new base

    Causes causes;
    Map seen;
} Proof;

static const char *key_text(uint64_t key)
{
    return str_format("%jx", (uintmax_t)key);
}

// Does nothing for NULL.
static void refute(Proof *proof, const Statement *cause)
{
    if (!cause || (cause->twin && map_get(&proof->seen, key_text((uintptr_t)cause->twin))))
        return;
    if (map_add(&proof->seen, key_text((uintptr_t)cause)))
        PUSH(&proof->causes, cause);
}

static const MergeRow *row_of_edit(const Proof *proof, const Statement *statement)
{
    return &proof->rows->rows.items[proof->rows->of_edit[statement->index]];
}

static size_t place_of(const MergeRow *row)
{
    return row->slot / 2;
}

static void require_same_inputs(Proof *proof, const MergeRow *row)
{
    const Slice *old = &proof->differences->old;
    const Slice *now = &proof->differences->now;
    if (row->old)
        refute(proof, old->causes[row->old->index]);
    if (!row->edit)
        return;
    if (name_among(row->edit, proof->differences->changed_names))
        refute(proof, row->edit);
    EACH (mention, row->edit->mentions)
        if (mention->symbol->edited)
            refute(proof, old->symbol_causes[mention->symbol->edited->index]);
    if (row->old_index >= old->controls_from)
        refute(proof, old->causes[row->old_index]);
    else if (place_of(row) >= now->controls_from)
        refute(proof, now->causes[place_of(row)]);
}

// Whether code that the edit has not seen finds the register written wherever it was before.
static bool is_written_in_time(const Proof *proof, const PtxSymbol *old)
{
    const PtxSymbol *edited = old->edited;
    if (!edited || !old->writes || edited->writes != old->writes)
        return false;
    if (old->writes == 1) {
        const Statement *before = old->definition;
        return before->twin && before->opener->edited == edited->definition->opener &&
               row_of_edit(proof, edited->definition)->slot <= 2 * before->twin->index + 1;
    }
    EACH (mention, old->mentions) {
        const Statement *writer = (*mention)->statement->edited;
        if ((*mention)->is_write &&
            !(writer && writer->mentions.count && writer->mentions.items[0].symbol == edited))
            return false;
    }
    return true;
}

static bool keeps_number(const Influence *influence, const PtxSymbol *old)
{
    return influence->old_numbers[old->index] == influence->edit_numbers[old->edited->index];
}

// A temporary of the code that the edit has replaced.
static bool is_internal(const Proof *proof, const PtxSymbol *old)
{
    if (old->writes > 1 || (old->edited && old->edited->writes > 1))
        return false;
    EACH (mention, old->mentions) {
        const MergeRow *row = &proof->rows->rows.items[proof->rows->of_old[(*mention)->statement->index]];
        if (!row_is_edited(row) || row_is_hint(row))
            return false;
    }
    return true;
}

// A new statement that meets the edit tells more than the first new one that it is computed from.
static const Statement *nearest_cause(const Slice *changed, const Statement *statement)
{
    const Statement *cause = changed->causes[statement->index];
    return cause && !statement->twin ? statement : cause;
}

static void trace_symbol(Proof *proof, const PtxSymbol *old, const Statement *cause)
{
    if (!old || proof->is_traced[old->index])
        return;
    proof->is_traced[old->index] = true;
    const bool is_in_time = old->kind == SYMBOL_REGISTER && is_written_in_time(proof, old);
    if (is_in_time && keeps_number(&proof->exact, old))
        return;
    if (old->twin && is_internal(proof, old)) {
        EACH (mention, old->twin->mentions)
            refute(proof, nearest_cause(&proof->differences->now, (*mention)->statement));
        return;
    }
    Influence *influence = is_in_time && keeps_number(&proof->rough, old) ? &proof->rough : &proof->exact;
    slice_add_symbol(&influence->old, old, cause);
    if (old->twin)
        slice_add_symbol(&influence->now, old->twin, cause);
}

static bool changes_data_or_path(const Effects *effects)
{
    return effects->branches || (effects->writes && !effects->is_barrier);
}

static void trace_old(Proof *proof, const MergeRow *row)
{
    const Statement *old = row->old;
    const Effects *effects = &proof->exact.old.graph->effects[old->index];
    EACH (mention, old->mentions)
        if (mention->is_write)
            trace_symbol(proof, mention->symbol, old);
    if (changes_data_or_path(effects)) {
        slice_add(&proof->exact.old, old, old);
        if (row->now)
            slice_add(&proof->exact.now, row->now, old);
    }
    proof->needs_same_order |= effects->branches;
}

static void trace_branch(Proof *proof, const MergeRow *row)
{
    slice_add_branch_at(&proof->exact.old, row->old_index, row->edit);
    slice_add_branch_at(&proof->exact.now, place_of(row), row->edit);
    proof->needs_same_order = true;
}

// Whether the edit left the instruction its opcode, guard and address.
static bool is_access_in_place(const Proof *proof, const MergeRow *row)
{
    if (!row->old)
        return false;
    const Effects *before = &proof->exact.old.graph->effects[row->old->index];
    const Effects *after = &proof->edit->effects[row->edit->index];
    return is_same_access(before, after) && (!before->base || before->base->edited == after->base);
}

static void trace_edit(Proof *proof, const MergeRow *row)
{
    const Statement *edit = row->edit;
    const Effects *effects = &proof->edit->effects[edit->index];
    EACH (mention, edit->mentions) {
        const PtxSymbol *symbol = mention->symbol;
        if (mention->is_write)
            trace_symbol(proof, symbol->edited, edit);
        else if (symbol->kind == SYMBOL_LABEL && symbol->definition)
            trace_branch(proof, row_of_edit(proof, symbol->definition));
    }
    if (effects->branches || edit->kind == STATEMENT_HEADING)
        trace_branch(proof, row);
    if (!edit->has_effect || is_access_in_place(proof, row))
        return;
    proof->last_new_effect = MAX(proof->last_new_effect, place_of(row));
    if (changes_data_or_path(effects)) {
        slice_add_write_at(&proof->exact.old, row->old_index, edit);
        slice_add_write_at(&proof->exact.now, place_of(row), edit);
    }
}

// Arithmetic, or a limit that ptxas keeps whatever the code is.
static bool is_free_of_effects(const Statement *statement)
{
    if (!statement)
        return true;
    if (statement->kind == STATEMENT_DIRECTIVE)
        return opcode_among(statement->opcode, ".maxnreg .minnctapersm .pragma");
    return (statement->kind == STATEMENT_INSTRUCTION || statement->kind == STATEMENT_BLOCK) &&
           !statement->has_effect;
}

static void trace_row(Proof *proof, const MergeRow *row)
{
    // A cache hint leaves all values as they are.
    if (row_is_hint(row)) {
        proof->needs_same_effects = true;
        return;
    }
    require_same_inputs(proof, row);
    if (row->old)
        trace_old(proof, row);
    if (row->edit)
        trace_edit(proof, row);
    proof->reorders_memory |= !is_free_of_effects(row->old) || !is_free_of_effects(row->edit);
    proof->needs_same_effects |= is_in_loop(proof->exact.old.graph, row->old_index);
}

// Whether the slice has a say in where, or whether, something is done, and not only in the data.
static bool steers(const Slice *slice)
{
    EACH (member, slice->members) {
        const Effects *effects = &slice->graph->effects[(*member)->index];
        if (effects->branches || (effects->writes && !effects->size))
            return true;
        EACH (mention, (*member)->mentions)
            if (mention_steers(mention) && slice->symbol_causes[mention->symbol->index])
                return true;
    }
    return false;
}

// A rounded value may go on into the same arithmetic with other constants, and from there into the same
// store.
static bool is_same_use(const Slice *slice, const Statement *statement)
{
    const Statement *twin = statement->twin;
    if (!twin || !bytes_equal(statement->opcode, twin->opcode) || statement->opener->twin != twin->opener)
        return false;
    if (slice->graph->effects[statement->index].size)
        return is_renamed_as(statement, twin);
    if (!is_float_arithmetic(statement) || statement->outline != twin->outline)
        return false;
    EACH (mention, statement->mentions) {
        const Mention *other = mention_in_twin(mention);
        if (!other || other->symbol != mention->symbol->twin)
            return false;
    }
    return true;
}

static bool has_same_place(const Slice *changed, const Statement *statement)
{
    EACH (mention, statement->mentions)
        if (mention_steers(mention) && changed->symbol_causes[mention->symbol->index])
            return false;
    return statement->index < changed->controls_from;
}

static void require_apart(Proof *proof, const Slice *influenced, const Slice *changed, Numbering numbering)
{
    const bool has_say = steers(influenced);
    proof->reorders_memory |= has_say;
    EACH (member, influenced->members) {
        const bool is_harmless = numbering == NUMBERING_ROUGH && !has_say &&
                                 is_same_use(influenced, *member) && has_same_place(changed, *member);
        if (!is_harmless && !declares_registers(*member))
            refute(proof, nearest_cause(changed, *member));
    }
}

// The edit may count on what memory holds. So other data may be stored only where nothing comes after it.
static void require_same_contents(Proof *proof)
{
    const Slice *changed = &proof->differences->now;
    const DependenceGraph *graph = changed->graph;
    EACH (member, changed->members) {
        const size_t index = (*member)->index;
        if (!graph->effects[index].writes)
            continue;
        bool is_final = graph->earliest[index] > proof->last_new_effect;
        for (size_t i = 0; is_final && i < graph->accesses.count; i++)
            is_final = graph->accesses.items[i]->statement == *member ||
                       !may_follow_in_memory(graph, &graph->effects[index], graph->accesses.items[i]);
        if (!is_final)
            refute(proof, changed->causes[index]);
    }
}

// A further copy of what the edit changed, as from a longer unrolled loop, would go without the edit. Such
// copies differ in a constant at most, and in that only if the edit changed several.
static void require_no_copies(Proof *proof)
{
    Map shapes = {0};
    Map outlines = {0};
    Map series = {0};
    EACH (row, proof->rows->rows) {
        if (!row_is_carried(row) || !row->old || identity_of(row->old) || row->old->kind == STATEMENT_LABEL)
            continue;
        map_add(&shapes, key_text(row->old->shape));
        if (!map_add(&outlines, key_text(row->old->outline)))
            map_add(&series, key_text(row->old->outline));
    }
    EACH (member, proof->differences->now.members) {
        const Statement *now = *member;
        const bool has_new_shape = !now->twin || now->twin->shape != now->shape;
        const bool has_new_outline = !now->twin || now->twin->outline != now->outline;
        if ((has_new_shape && map_get(&shapes, key_text(now->shape))) ||
            (has_new_outline && map_get(&series, key_text(now->outline))))
            refute(proof, now);
    }
}

// A barrier that both sides added or removed may not be the same one, since they all look alike.
static void require_own_effects(Proof *proof)
{
    EACH (row, proof->rows->rows) {
        const Statement *statement = row->old ? row->old : row->now;
        if (row->is_agreed && (!row->old || !row->now) && statement->has_effect)
            refute(proof, statement);
    }
}

static Influence no_influence(const Proof *proof, Numbering numbering)
{
    const DependenceGraph *old = proof->differences->old.graph;
    Influence influence = {slice_empty(old), slice_empty(proof->differences->now.graph),
                           value_numbers(old, numbering), value_numbers(proof->edit, numbering)};
    // What the edit stores, and does not come back to, is what its author wants there, whoever reads it.
    influence.old.results_from = influence.now.results_from = 0;
    EACH (row, proof->rows->rows)
        if (row_is_carried(row)) {
            influence.old.results_from = MAX(influence.old.results_from, row->old_index + 1);
            influence.now.results_from = MAX(influence.now.results_from, place_of(row) + 1);
        }
    return influence;
}

Causes interference_find(const Differences *differences, const Listing *edit, const MergeRows *rows)
{
    Proof proof = {.differences = differences,
                   .rows = rows,
                   .edit = dependence_graph(edit),
                   .is_traced = arena_alloc(differences->old.graph->listing->symbols.count * sizeof(bool))};
    proof.exact = no_influence(&proof, NUMBERING_EXACT);
    proof.rough = no_influence(&proof, NUMBERING_ROUGH);
    EACH (row, rows->rows)
        if (row_is_carried(row)) {
            refute(&proof, difference_in_interface(differences));
            trace_row(&proof, row);
        }
    require_apart(&proof, &proof.exact.now, &differences->now, NUMBERING_EXACT);
    require_apart(&proof, &proof.exact.old, &differences->old, NUMBERING_EXACT);
    require_apart(&proof, &proof.rough.now, &differences->now, NUMBERING_ROUGH);
    require_apart(&proof, &proof.rough.old, &differences->old, NUMBERING_ROUGH);
    if (proof.needs_same_effects || proof.reorders_memory)
        refute(&proof, difference_in_effects(differences));
    if (proof.reorders_memory)
        require_same_contents(&proof);
    if (proof.needs_same_order && !proof.causes.count)
        refute(&proof, difference_in_order(differences));
    if (!proof.causes.count)
        refute(&proof, difference_in_parameter_use(differences, rows));
    require_no_copies(&proof);
    require_own_effects(&proof);
    return proof.causes;
}
