// The steps: shapes.h reads the three functions, pairing.h matches them, placing.h lays the edit over the new
// base, conflicts.h finds what cannot go there, interference.h tries to prove the rest right, def_use.h
// keeps each read with its write, and this file writes the result.
#include "edits/merge/three_way.h"

#include "base/arena.h"
#include "edits/merge/edit_pairing.h"
#include "edits/merge/interference.h"
#include "edits/merge/pairing.h"
#include "edits/merge/placing.h"
#include "edits/merge/renaming.h"
#include "formats/ptx/shapes.h"
#include "formats/ptx/symbols.h"
#include "formats/ptx/token.h"

typedef struct {
    Buffer text;
    bool must_break; // the line ends in a comment or a marker
    bool prefers_edit;
} MergeWriter;

static bool starts_line(Bytes lead)
{
    const Bytes first = line_next(&lead);
    return first.size && first.data[first.size - 1] == '\n' && !line_trim(first).size;
}

static bool ends_in_comment(Bytes text)
{
    if (!bytes_contain(text, "//"))
        return false;
    Bytes last = {0};
    for (Bytes token = token_next_any(&text); token.size; token = token_next_any(&text))
        last = token;
    return bytes_start(last, "//");
}

static void write_lead(MergeWriter *writer, Bytes lead, const Statement *statement)
{
    const bool is_empty = !lead.size && !statement->text.size;
    if (writer->must_break && !starts_line(lead) && !is_empty)
        buffer_add_char(&writer->text, '\n');
    buffer_add_bytes(&writer->text, lead.data, lead.size);
    writer->must_break = ends_in_comment(statement->text);
}

static void write_statement(MergeWriter *writer, const Statement *statement, const Statement *like)
{
    write_lead(writer, statement->lead, statement);
    add_renamed(&writer->text, statement, like);
}

static void write_line(MergeWriter *writer, const char *start, Bytes rest)
{
    if (writer->text.size)
        buffer_add_char(&writer->text, '\n');
    buffer_add(&writer->text, start);
    buffer_add_bytes(&writer->text, rest.data, rest.size);
    writer->must_break = true;
}

static Bytes with_lead(const Statement *statement)
{
    return (Bytes){statement->lead.data, statement->lead.size + statement->text.size};
}

static bool has_own_comments(const MergeRow *row)
{
    return row->edit && row->edit->comments != (row->old ? row->old : row->now)->comments;
}

// For a statement whose text does not come from the edit.
static void rescue_comments(MergeWriter *writer, const MergeRow *row)
{
    if (!has_own_comments(row))
        return;
    Map known = {0};
    Bytes rest = with_lead(row->old ? row->old : row->now);
    for (Bytes token = token_next_any(&rest); token.size; token = token_next_any(&rest))
        if (token_is_comment(token))
            map_add(&known, str_copy(token.data, token.size));
    rest = with_lead(row->edit);
    for (Bytes token = token_next_any(&rest); token.size; token = token_next_any(&rest))
        if (token_is_comment(token) && !map_get_bytes(&known, token))
            write_line(writer, "\t", token);
}

static void write_with_opcode(MergeWriter *writer, const Statement *now, Bytes opcode)
{
    const char *after = now->opcode.data + now->opcode.size;
    write_lead(writer, now->lead, now);
    buffer_add_bytes(&writer->text, now->text.data, (size_t)(now->opcode.data - now->text.data));
    buffer_add_bytes(&writer->text, opcode.data, opcode.size);
    buffer_add_bytes(&writer->text, after, (size_t)(now->text.data + now->text.size - after));
}

// The compiler dropped this range, but the edit has registers of its own in it.
static bool is_needed_range(const Statement *statement)
{
    if (!statement || !declares_range(statement))
        return false;
    const Map *members = &statement->mentions.items[0].symbol->members;
    for (size_t i = 0; i < members->capacity; i++) {
        const PtxSymbol *member = members->slots[i].value;
        if (member && !member->edited)
            return true;
    }
    return false;
}

static void write_row(MergeWriter *writer, const MergeRow *row)
{
    const bool is_changed = row_is_edited(row) && !row->is_agreed;
    const bool is_same = row->old && row->old->is_same;
    if (is_changed && !row->edit)
        return;
    if (!row->now && (!row->old || is_needed_range(row->edit))) {
        write_statement(writer, row->edit, NULL);
    } else if (row->edit && is_same && (is_changed || has_own_comments(row) || writer->prefers_edit)) {
        const bool keeps_lead = has_own_comments(row) || writer->prefers_edit;
        write_lead(writer, keeps_lead ? row->edit->lead : row->now->lead, row->edit);
        add_renamed(&writer->text, row->edit, row->now);
    } else {
        rescue_comments(writer, row);
        if (row->now && is_changed)
            write_with_opcode(writer, row->now, row->edit->opcode);
        else if (row->now)
            write_statement(writer, row->now, NULL);
    }
}

static void write_conflict(MergeWriter *writer, const MergeRow *start, const MergeRow *end)
{
    write_line(writer, "<<<<<<< ", bytes_of("your edit"));
    for (const MergeRow *row = start; row < end; row++)
        if (row->edit)
            write_statement(writer, row->edit, row->now);
    write_line(writer, "||||||| ", bytes_of("compiler, before"));
    const char *said = NULL;
    for (const MergeRow *row = start; row < end; row++) {
        if (row->conflict && !str_equal(row->conflict, said)) {
            write_line(writer, "\t// not merged: ", bytes_of(row->conflict));
            said = row->conflict;
        }
        if (row->old)
            write_statement(writer, row->old, row->now);
    }
    write_line(writer, "=======", bytes_of(""));
    for (const MergeRow *row = start; row < end; row++)
        if (row->now)
            write_statement(writer, row->now, NULL);
    write_line(writer, ">>>>>>> ", bytes_of("compiler, now"));
}

static bool is_unpaired(const MergeRow *row)
{
    const Statement *statement = row->now ? row->now : row->edit;
    if (row->is_agreed || (statement && declares_range(statement)))
        return false;
    return !row->old || !row->now;
}

// Where the bases have no twins, nobody can say which part of one stands for which of the other.
static void widen_conflicts(MergeRows *rows, bool *in_conflict)
{
    const MergeRow *items = rows->rows.items;
    for (size_t start = 0, end = 0; start < rows->rows.count; start = end) {
        bool has_conflict = items[end++].conflict;
        for (; is_unpaired(&items[start]) && end < rows->rows.count && is_unpaired(&items[end]); end++)
            if (items[end].conflict)
                has_conflict = true;
        for (size_t i = start; i < end; i++)
            in_conflict[i] = has_conflict;
    }
}

static ThreeWay write_rows(MergeRows *rows, bool prefers_edit)
{
    MergeWriter writer = {.prefers_edit = prefers_edit};
    size_t conflicts = 0;
    rows_sort(rows);
    bool *in_conflict = arena_alloc(rows->rows.count * sizeof *in_conflict);
    widen_conflicts(rows, in_conflict);
    for (size_t start = 0, end = 0; start < rows->rows.count; start = end) {
        if (!in_conflict[end++]) {
            write_row(&writer, &rows->rows.items[start]);
            continue;
        }
        while (end < rows->rows.count && in_conflict[end])
            end++;
        write_conflict(&writer, &rows->rows.items[start], &rows->rows.items[end]);
        conflicts++;
    }
    return (ThreeWay){.text = buffer_text(&writer.text), .conflicts = conflicts};
}

ThreeWay three_way_merge(Bytes old_base, Bytes edit, Bytes new_base, const Map *changed_names)
{
    Listing *old = listing_read(old_base);
    Listing *edited = listing_read(edit);
    Listing *now = listing_read(new_base);
    pair_with_edit(old, edited);
    const bool is_only_renumbered = pair_bases(old, now);
    EACH (symbol, edited->symbols)
        if ((*symbol)->edited)
            (*symbol)->twin = (*symbol)->edited->twin;
    MergeRows rows = rows_place(old, edited, now);
    if (!is_only_renumbered)
        conflicts_find(edited, now, &rows);
    const Differences differences = differences_find(old, now, changed_names);
    const Causes causes = interference_find(&differences, edited, &rows);
    if (!is_only_renumbered)
        def_use_repair(&rows);
    renaming_choose(edited, now);
    renaming_choose_for_old(old);
    ThreeWay result = write_rows(&rows, is_only_renumbered);
    if (causes.count)
        result.unproven = difference_text(&differences, causes);
    return result;
}

const char *renumbered_like(Bytes function, Bytes model)
{
    Listing *listing = listing_read(function);
    Listing *target = listing_read(model);
    pair_bases(target, listing);
    renaming_choose(listing, target);
    MergeWriter writer = {0};
    EACH (statement, listing->statements)
        write_statement(&writer, statement, statement->twin);
    return buffer_text(&writer.text);
}
