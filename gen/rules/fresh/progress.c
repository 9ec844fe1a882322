#include "rules/fresh/progress.h"

#include "base/arena.h"
#include "base/file.h"
#include "rules/emit/emit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The total on a line, and then a byte for each step that has started.
#define PROGRESS "steps/progress"

typedef enum { EDGE_UNSEEN, EDGE_SETTLED, EDGE_PENDING } EdgeState;

typedef struct {
    const Layout *layout;
    StrList lines; // see emit_edge_list
    EdgeState *states;
    size_t total;
} Counter;

static bool is_pending(Counter *counter, size_t edge)
{
    if (edge >= counter->lines.count)
        return false;
    if (counter->states[edge] != EDGE_UNSEEN)
        return counter->states[edge] == EDGE_PENDING;
    counter->states[edge] = EDGE_SETTLED;
    const StrList words = list_split(counter->lines.items[edge], " ");
    const bool is_step = words.count && !str_equal(words.items[0], "-");
    bool pending = is_step && !file_exists(str_format("%s/steps/%s" STAMP_EXTENSION, counter->layout->state,
                                                      words.items[0]));
    for (size_t i = 1; i < words.count && !pending; i++)
        pending = is_pending(counter, strtoul(words.items[i], NULL, 10));
    if (pending)
        counter->states[edge] = EDGE_PENDING;
    counter->total += pending && is_step;
    return pending;
}

void progress_start(const Layout *layout)
{
    Counter counter = {layout, .lines = file_lines(layout_in_state(layout, EDGE_LIST))};
    counter.states = arena_alloc(counter.lines.count * sizeof(EdgeState));
    for (size_t i = 0; i < counter.lines.count; i++)
        is_pending(&counter, i);
    (void)file_write(layout_in_state(layout, PROGRESS), bytes_of(str_format("%zu\n", counter.total)));
}

const char *progress_next(const Layout *layout)
{
    const int file = open(layout_in_state(layout, PROGRESS), O_RDWR | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return "";
    char line[sizeof "18446744073709551615"] = {0};
    const bool is_counted = pread(file, line, sizeof line - 1, 0) > 0 && write(file, ".", 1) == 1;
    const long number = lseek(file, 0, SEEK_CUR) - (long)strcspn(line, ".");
    close(file);
    // The back end may also run a step for a date alone.
    const long total = strtol(line, NULL, 10);
    return is_counted ? str_format("[%ld/%ld] ", number, number > total ? number : total) : "";
}
