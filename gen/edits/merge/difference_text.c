// Saying what the compiler changed, for the marker of a proposal.
#include "edits/merge/interference.h"

#include "edits/merge/renaming.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/token.h"

enum { MOST_NAMED = 3 };

// Without comments, strings and line breaks, any of which would spill out of the marker.
static const char *quoted(const Statement *statement)
{
    if (statement->kind == STATEMENT_BLOCK)
        return bytes_contain(statement->text, "call") ? "a call" : "a block of inline assembly";
    Buffer renamed = {0};
    add_renamed(&renamed, statement, NULL);
    Buffer text = {0};
    Bytes rest = buffer_bytes(&renamed);
    const char *end = rest.data;
    for (Bytes token = token_next(&rest); token.size && *token.data != ';'; token = token_next(&rest)) {
        if (token.data != end)
            buffer_add_char(&text, ' ');
        if (*token.data != '"')
            buffer_add_bytes(&text, token.data, token.size);
        end = token.data + token.size;
    }
    return str_format("`%s`", buffer_text(&text));
}

static bool is_in(const Slice *slice, const Statement *statement)
{
    const Listing *listing = slice->graph->listing;
    return statement->index < listing->statements.count &&
           &listing->statements.items[statement->index] == statement;
}

// cicc loads some constants into a register first, and that says nothing of what they are for.
static const Statement *past_move(const Statement *statement)
{
    if (statement->twin || !opcode_among(statement->opcode, "mov") || statement->mentions.count != 1)
        return statement;
    EACH (mention, statement->mentions.items[0].symbol->mentions)
        if (!(*mention)->is_write && !(*mention)->statement->twin)
            return (*mention)->statement;
    return statement;
}

static const char *cause_text(const Differences *differences, const Statement *cause)
{
    const char *name = name_among(cause, differences->changed_names);
    if (cause->kind == STATEMENT_HEADING)
        return "the parameters have changed";
    if (name)
        return str_format("%s has changed", demangle(name));
    const bool is_old = is_in(&differences->old, cause);
    if (!cause->twin)
        return str_format("%s is %s", quoted(past_move(cause)), is_old ? "gone" : "new");
    const char *before = quoted(is_old ? cause : cause->twin);
    const char *after = quoted(is_old ? cause->twin : cause);
    if (!str_equal(before, after))
        return str_format("%s is now %s", before, after);
    if (cause->kind == STATEMENT_BLOCK)
        return str_format("%s has changed", after);
    return str_format("%s has another place or other inputs", after);
}

// Of the copies in an unrolled loop, the first stands for all.
const char *difference_text(const Differences *differences, Causes causes)
{
    StrList texts = {0};
    uint64_t shapes[MOST_NAMED] = {0};
    EACH (cause, causes) {
        bool is_named = texts.count == MOST_NAMED;
        for (size_t i = 0; i < texts.count; i++)
            is_named |= shapes[i] == (*cause)->shape;
        if (is_named)
            continue;
        shapes[texts.count] = (*cause)->shape;
        list_add_unique(&texts, cause_text(differences, *cause));
    }
    if (causes.count > texts.count)
        ADD(&texts, str_format("and %zu more", causes.count - texts.count));
    return list_join(texts, "; ");
}
