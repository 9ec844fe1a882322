#include "inspect/sass/code_change.h"

#include "base/arena.h"
#include "inspect/report/sass.h"
#include "workspace/difference.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#define DIGITS "0123456789"
// Holds the addresses of the whole file's variables and strings, so one more renumbers them too.
#define ADDRESS_BANK "c[0x4]["

static const char *without_numbers(const char *line)
{
    Buffer kept = {0};
    for (const char *c = str_replace(line, ".reuse", ""); *c;) {
        size_t size = 0;
        while (isalnum((unsigned char)c[size]) || c[size] == '_')
            size++;
        const size_t letters = strspn(c, "URPB");
        const bool is_register =
            letters && letters <= 2 && size > letters && strspn(c + letters, DIGITS) == size - letters;
        if (str_starts(c, ADDRESS_BANK)) {
            buffer_add(&kept, ADDRESS_BANK);
            c += strlen(ADDRESS_BANK) + strcspn(c + strlen(ADDRESS_BANK), "]");
        } else if (size) {
            buffer_add_bytes(&kept, c, is_register ? letters : size);
            c += size;
        } else {
            buffer_add_char(&kept, *c++);
        }
    }
    return buffer_text(&kept);
}

static const char *comparable(StrList lines, bool counts_registers)
{
    const StrList plain = sass_without_labels(lines);
    Buffer text = {0};
    EACH (line, plain)
        buffer_format(&text, "%s\n", counts_registers ? *line : without_numbers(*line));
    return buffer_text(&text);
}

// With the labels named alike, a jump that goes elsewhere shows.
static const char *with_moved_jumps(CodeChange *change, const char *alignment, bool counts_registers)
{
    Buffer result = {0};
    for (size_t old = 0, new = 0; *alignment; alignment++) {
        const char *before = *alignment == '+' ? NULL : change->before.items[old++];
        const char *after = *alignment == '-' ? NULL : change->after.items[new ++];
        const bool is_alike =
            before && after &&
            (str_equal(before, after) ||
             (!counts_registers && str_equal(without_numbers(before), without_numbers(after))));
        if (is_alike) {
            buffer_add_char(&result, '=');
            change->renumbered += !str_equal(before, after);
        } else {
            buffer_format(&result, "%s%s", before ? "-" : "", after ? "+" : "");
            change->changed += (size_t)(before != NULL) + (after != NULL);
        }
    }
    return buffer_text(&result);
}

bool code_change_find(StrList before, StrList after, bool counts_registers, CodeChange *change)
{
    const char *alignment = NULL;
    if (!difference_align(comparable(before, counts_registers), comparable(after, counts_registers),
                          &alignment))
        return false;
    *change = (CodeChange){before, .after = sass_relabel(after, before, alignment)};
    change->alignment = with_moved_jumps(change, alignment, counts_registers);
    return true;
}

enum { CONTEXT = 3 };

// Past the last change that follows `start` closely, and its context.
static size_t hunk_end(const char *alignment, size_t start)
{
    for (size_t end = start;;) {
        end += strspn(alignment + end, "=");
        end += strspn(alignment + end, "+-");
        const size_t gap = strspn(alignment + end, "=");
        if (gap > 2 * (size_t)CONTEXT || !alignment[end + gap])
            return end + (gap < CONTEXT ? gap : CONTEXT);
    }
}

static size_t count_other_than(const char *alignment, size_t start, size_t end, char mark)
{
    size_t count = 0;
    for (size_t i = start; i < end; i++)
        count += alignment[i] != mark;
    return count;
}

static void add_line(Buffer *out, char mark, const char *line, bool has_colour)
{
    if (mark == '=')
        buffer_format(out, " %s\n", line);
    else if (has_colour)
        buffer_format(out, "\033[%dm%c%s\033[0m\n", mark == '+' ? 32 : 31, mark, line);
    else
        buffer_format(out, "%c%s\n", mark, line);
}

const char *code_change_hunks(const CodeChange *change, bool has_colour)
{
    const char *alignment = change->alignment;
    Buffer out = {0};
    for (size_t at = 0, old = 0, new = 0; alignment[at + strspn(alignment + at, "=")];) {
        const size_t same = strspn(alignment + at, "=");
        const size_t skipped = same > CONTEXT ? same - CONTEXT : 0;
        at += skipped, old += skipped, new += skipped;
        const size_t end = hunk_end(alignment, at);
        buffer_format(&out, "@@ -%zu,%zu +%zu,%zu @@\n", old + 1, count_other_than(alignment, at, end, '+'),
                      new + 1, count_other_than(alignment, at, end, '-'));
        for (; at < end; at++) {
            const char mark = alignment[at];
            add_line(&out, mark, mark == '-' ? change->before.items[old] : change->after.items[new],
                     has_colour);
            old += mark != '+';
            new += mark != '-';
        }
    }
    return buffer_text(&out);
}

// For each line of `after`, that of `before`, or SIZE_MAX.
static size_t *counterparts(const CodeChange *change)
{
    size_t *found = arena_alloc((change->after.count + 1) * sizeof *found);
    size_t old = 0;
    size_t new = 0;
    for (const char *mark = change->alignment; *mark; mark++) {
        if (*mark != '-')
            found[new ++] = *mark == '=' ? old : SIZE_MAX;
        old += *mark != '+';
    }
    return found;
}

// The share of their lines that both have.
static double likeness(const SassLoop *old, const SassLoop *new, const size_t *older_lines)
{
    size_t shared = 0;
    for (size_t i = new->first; i <= new->last; i++)
        shared += older_lines[i] >= old->first && older_lines[i] <= old->last;
    return (double)shared / (double)(old->last - old->first + new->last - new->first + 2 - shared);
}

static const char *count_text(const SassLoop *old, const SassLoop *new, size_t before, size_t after)
{
    if (old && new &&before != after)
        return str_format("%zu → %zu", before, after);
    return str_format("%zu", new ? after : before);
}

// NULL if the two have the same counts. One may be NULL.
static const char *loop_text(const SassLoop *old, const SassLoop *new)
{
    static const SassLoop none = {0};
    const SassLoop *before = old ? old : &none;
    const SassLoop *after = new ? new : &none;
    StrList kinds = {0};
    for (InstructionKind kind = 0; kind < KIND_COUNT; kind++)
        if (before->counts[kind] != after->counts[kind])
            ADD(&kinds, str_format("%s %s", instruction_kind_names[kind],
                                   count_text(old, new, before->counts[kind], after->counts[kind])));
    const char *fate = new ? ", new" : ", gone";
    return kinds.count ? str_format("loop %s%s: %s instructions (%s)", str_or(after->label, before->label),
                                    old && new ? "" : fate,
                                    count_text(old, new, before->instructions, after->instructions),
                                    list_join(kinds, ", "))
                       : NULL;
}

static StrList loop_changes(const CodeChange *change)
{
    const SassLoops before = sass_loops(change->before);
    const SassLoops after = sass_loops(change->after);
    const size_t *older_lines = counterparts(change);
    const SassLoop **best = arena_alloc((before.count + 1) * sizeof(SassLoop *));
    double *scores = arena_alloc((before.count + 1) * sizeof *scores);
    // Each new loop asks for the old one that is most like it, and the likest gets it.
    EACH (new, after) {
        size_t choice = before.count;
        double highest = 0;
        for (size_t i = 0; i < before.count; i++) {
            const double score = likeness(&before.items[i], new, older_lines);
            if (score > highest)
                choice = i, highest = score;
        }
        if (highest > scores[choice])
            best[choice] = new, scores[choice] = highest;
    }
    StrList lines = {0};
    EACH (new, after) {
        const SassLoop *old = NULL;
        for (size_t i = 0; i < before.count; i++)
            if (best[i] == new)
                old = &before.items[i];
        ADD(&lines, loop_text(old, new));
    }
    for (size_t i = 0; i < before.count; i++)
        if (!best[i])
            ADD(&lines, loop_text(&before.items[i], NULL));
    return lines;
}

StrList code_change_notes(const CodeChange *change)
{
    StrList notes = change->before.count && change->after.count ? loop_changes(change) : (StrList){0};
    if (change->renumbered)
        ADD(&notes, str_format("%zu%s lines differ only in register numbers; --registers shows them",
                               change->renumbered, change->changed ? " more" : ""));
    else if (!change->changed)
        ADD(&notes, "the instructions are the same, but their scheduling, constants or launch bounds differ");
    return notes;
}
