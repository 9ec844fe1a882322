#include "edits/merge/equivalence.h"

#include "edits/merge/pairing.h"
#include "formats/ptx/shapes.h"
#include "formats/ptx/symbols.h"
#include "formats/ptx/token.h"

#include <sys/param.h>

const char *name_among(const Statement *statement, const Map *names)
{
    Bytes rest = statement->text;
    for (Bytes token = token_next(&rest); token.size && names->count; token = token_next(&rest))
        if (map_get_bytes(names, token))
            return str_copy(token.data, token.size);
    return NULL;
}

// Whether its twin names each symbol between the same two writes.
static bool has_same_versions(const Statement *statement)
{
    EACH (mention, statement->mentions) {
        bool is_found = mention->symbol->kind == SYMBOL_LABEL;
        EACH (other, statement->twin->mentions)
            is_found |= other->symbol == mention->symbol->twin && other->version == mention->version;
        if (!is_found)
            return false;
    }
    return true;
}

static bool is_like_twin(const Differences *differences, const Statement *statement)
{
    const Statement *twin = statement->twin;
    return twin && is_renamed_as(statement, twin) && statement->opener->twin == twin->opener &&
           has_same_versions(statement) && !name_among(statement, differences->changed_names);
}

static bool is_code(const Statement *statement)
{
    return !frame_of(statement) && statement->kind != STATEMENT_DIRECTIVE && !declares_registers(statement);
}

// Statements that differ in themselves come first, since they make the better causes.
static void add_changed_text(Slice *slice)
{
    EACH (statement, slice->graph->listing->statements)
        if (is_code(statement) && (!statement->twin || statement->twin->shape != statement->shape))
            slice_add(slice, statement, statement);
}

static void add_changed_context(const Differences *differences, Slice *slice)
{
    size_t last_access = 0; // the highest index among the twins of those so far
    size_t last_write = 0;
    EACH (statement, slice->graph->listing->statements) {
        const Effects *effects = &slice->graph->effects[statement->index];
        if (is_code(statement) && !is_like_twin(differences, statement))
            slice_add(slice, statement, statement);
        if (!statement->twin || !(effects->reads || effects->writes))
            continue;
        const size_t index = statement->twin->index;
        if (index < (effects->writes ? last_access : last_write))
            slice_add(slice, statement, statement);
        last_access = MAX(last_access, index);
        if (effects->writes)
            last_write = MAX(last_write, index);
    }
}

// Adds the twins of the members from `done` on.
static void mirror(const Slice *from, size_t *done, Slice *to)
{
    for (; *done < from->members.count; ++*done) {
        const Statement *statement = from->members.items[*done];
        if (statement->twin)
            slice_add(to, statement->twin, from->causes[statement->index]);
    }
}

Differences differences_find(const Listing *old_base, const Listing *new_base, const Map *changed_names)
{
    Differences found = {slice_empty(dependence_graph(old_base)), slice_empty(dependence_graph(new_base)),
                         changed_names};
    size_t old_done = 0;
    size_t new_done = 0;
    add_changed_text(&found.now);
    mirror(&found.now, &new_done, &found.old);
    add_changed_text(&found.old);
    add_changed_context(&found, &found.old);
    mirror(&found.old, &old_done, &found.now);
    add_changed_context(&found, &found.now);
    while (new_done < found.now.members.count) {
        mirror(&found.now, &new_done, &found.old);
        mirror(&found.old, &old_done, &found.now);
    }
    return found;
}

static const Statement *changed_heading(const Slice *slice)
{
    for (const Statement *statement = slice->graph->listing->statements.items;
         statement->kind != STATEMENT_OPEN; statement++)
        if (!statement->twin || statement->twin->shape != statement->shape)
            return statement;
    return NULL;
}

const Statement *difference_in_interface(const Differences *differences)
{
    const Statement *cause = changed_heading(&differences->now);
    return cause ? cause : changed_heading(&differences->old);
}

static Bytes guard_signs(const Statement *statement)
{
    const Bytes guard = {statement->text.data, (size_t)(statement->opcode.data - statement->text.data)};
    if (!guard.size)
        return guard;
    return bytes_of(bytes_contain(guard, "!") ? "@!" : "@");
}

bool is_same_access(const Effects *a, const Effects *b)
{
    return a->size && b->size && bytes_equal(a->statement->opcode, b->statement->opcode) &&
           a->base_shape == b->base_shape && a->offset == b->offset &&
           bytes_equal(guard_signs(a->statement), guard_signs(b->statement));
}

// For a statement in the slice. What a plain load or store carries may differ, but not when and where it
// acts.
static const Statement *difference_in_access(const Differences *differences, const Statement *old)
{
    const Slice *slice = &differences->old;
    const Statement *now = old->twin;
    const Statement *cause = slice->causes[old->index];
    if (!is_same_access(&slice->graph->effects[old->index], &differences->now.graph->effects[now->index]) ||
        name_among(old, differences->changed_names))
        return cause;
    EACH (mention, old->mentions) {
        if (!mention_steers(mention))
            continue;
        if (slice->symbol_causes[mention->symbol->index])
            return slice->symbol_causes[mention->symbol->index];
        const Mention *other = mention_in_twin(mention);
        if (!other || other->symbol != mention->symbol->twin || other->version != mention->version)
            return old;
    }
    return NULL;
}

// The closing brace is the last.
static const Statement *next_effect(const Statement *statement)
{
    do
        statement++;
    while (!statement->has_effect);
    return statement;
}

const Statement *difference_in_effects(const Differences *differences)
{
    const Statement *old = next_effect(differences->old.graph->listing->statements.items);
    const Statement *now = next_effect(differences->now.graph->listing->statements.items);
    for (;; old = next_effect(old), now = next_effect(now)) {
        if (old->twin != now)
            return now->twin ? old : now;
        if (old->kind == STATEMENT_CLOSE)
            return NULL;
        const Statement *cause = differences->old.causes[old->index];
        if (cause)
            cause = difference_in_access(differences, old);
        if (cause)
            return cause;
    }
}

const Statement *difference_in_order(const Differences *differences)
{
    const Statement *last = NULL;
    EACH (statement, differences->old.graph->listing->statements) {
        if (!statement->twin || !is_code(statement))
            continue;
        if (last && statement->twin < last)
            return statement;
        last = statement->twin;
    }
    return NULL;
}
