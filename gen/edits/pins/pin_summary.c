#include "edits/pins/pin_summary.h"

#include "edits/merge/alignment.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"

#include <xxhash.h>

enum { MOST_LINES = 32, LONGEST_LINE = 160 };

typedef struct {
    StrList lines;
    size_t removed, added;
} Summary;

// A long line is cut between words, so that no name is left half there.
static const char *shown_line(Bytes line)
{
    const StrList words = list_split(str_copy(line.data, line.size), " \t\n");
    Buffer text = {0};
    EACH (word, words) {
        if (text.size)
            buffer_add_char(&text, ' ');
        if (text.size > LONGEST_LINE) {
            buffer_add(&text, "...");
            break;
        }
        buffer_add(&text, *word);
    }
    return buffer_text(&text);
}

// Each line as a statement, for the aligner, and an empty one for the end. White space does not count.
static Listing lines_of(const char *text)
{
    Listing listing = {0};
    for (Bytes rest = bytes_of(with_module_id(text, NEUTRAL_MODULE_ID)); rest.size;) {
        const Bytes line = line_next(&rest);
        Bytes tokens = line;
        uint64_t hash = 0;
        for (Bytes token = token_next_any(&tokens); token.size; token = token_next_any(&tokens))
            hash = XXH3_64bits_withSeed(token.data, token.size, hash);
        const Statement statement = {.index = listing.statements.count, .text = line, .operands = hash};
        if (hash)
            PUSH(&listing.statements, statement);
    }
    const Statement end = {.index = listing.statements.count};
    PUSH(&listing.statements, end);
    return listing;
}

static uint64_t line_key(const Statement *line)
{
    return line->operands;
}

// Adds the lines from `at` up to the next that both sides have, and returns how many those are.
static size_t add_run(Summary *summary, const char *sign, const Listing *side, size_t *at)
{
    const size_t first = *at;
    for (; !side->statements.items[*at].twin; ++*at)
        if (summary->lines.count < MOST_LINES)
            ADD(&summary->lines, str_concat(sign, shown_line(side->statements.items[*at].text)));
    return *at - first;
}

static void add_change(Summary *summary, const Change *change)
{
    Listing old = lines_of(item_for_reading(change->old, change_old_item(change), ""));
    Listing new = lines_of(item_for_reading(change->module, change->item, ""));
    make_twins(&LAST(old.statements), &LAST(new.statements));
    align_in_order(&(Aligner){.first = &old, .second = &new}, line_key);
    for (size_t i = 0, j = 0; i < old.statements.count; i++, j++) {
        summary->removed += add_run(summary, DIFF_REMOVED, &old, &i);
        summary->added += add_run(summary, DIFF_ADDED, &new, &j);
    }
}

StrList pin_summary(const Pin *pin)
{
    Summary summary = {0};
    // The function that the pin is for comes before its helpers.
    add_change(&summary, changes_find(pin->changes, pin->key));
    EACH (change, pin->changes)
        if (!str_equal(change->key, pin->key))
            add_change(&summary, change);
    StrList diff = LIST(str_format("%zu line%s removed, %zu added", summary.removed,
                                   summary.removed == 1 ? "" : "s", summary.added));
    list_extend(&diff, summary.lines);
    if (summary.removed + summary.added > summary.lines.count)
        ADD(&diff, DIFF_MORE " `cuninja ptx diff` with this file's path shows the rest");
    return diff;
}

static const char *neutral_text(StrList lines)
{
    return with_module_id(list_join(lines, "\n"), NEUTRAL_MODULE_ID);
}

bool pin_notes_are_outdated(const Pin *pin)
{
    const PinNotes *notes = &pin->notes;
    return (notes->gain.speedup > 0 && !pin_has_gain(pin)) ||
           (notes->diff.count && !str_equal(neutral_text(notes->diff), neutral_text(pin_summary(pin))));
}
