// `cuninja ptx reset`, `keep`, `pin`, `unpin` and `merge`.
#include "cli/options.h"
#include "workspace/ptx_commands.h"

#include <stdio.h>

static void print_event(const PtxEvent *event)
{
    switch (event->kind) {
    case EVENT_DROPPED:
        printf("dropped %s; a copy is at %s\n", event->what, event->copy);
        break;
    case EVENT_KEPT:
        printf("kept %s against the compiler's new PTX\n", event->what);
        break;
    case EVENT_MERGED:
        printf("merged %s in %s\n", event->what, event->where);
        break;
    case EVENT_PINNED:
        printf("pinned %s in %s\n", event->what, event->where);
        break;
    case EVENT_UNPINNED:
        printf("removed the pin of %s in %s; a copy is at %s\n", event->what, event->where, event->copy);
        break;
    }
}

static bool conclude(bool ok, const PtxOutcome *outcome)
{
    EACH (event, outcome->events)
        print_event(event);
    fflush(stdout);
    if (ok && outcome->remark)
        note("%s", outcome->remark);
    return ok;
}

bool command_ptx_reset(const Options *options)
{
    PtxOutcome outcome = {0};
    return conclude(ptx_reset(&options->query, &outcome), &outcome);
}

bool command_ptx_keep(const Options *options)
{
    PtxOutcome outcome = {0};
    return conclude(ptx_keep(&options->query, &outcome), &outcome);
}

bool command_ptx_pin(const Options *options)
{
    PtxOutcome outcome = {0};
    const PinRemarks remarks = {options->why, option_real(&options->rtol), option_real(&options->atol)};
    return conclude(ptx_pin(&options->query, remarks, &outcome), &outcome);
}

bool command_ptx_unpin(const Options *options)
{
    PtxOutcome outcome = {0};
    return conclude(ptx_unpin(&options->query, &outcome), &outcome);
}

bool command_ptx_merge(const Options *options)
{
    PtxOutcome outcome = {0};
    return conclude(ptx_merge(&options->query, options->from, options->new_name, &outcome), &outcome);
}
