#include "cli/ptx_common.h"

#include <stdio.h>

bool open_touched(const Options *options, Selection *selection)
{
    if (!selection_open(options, selection) || !selection_require(selection))
        return false;
    selection_keep_touched(selection);
    return selection_refresh(selection) && selection_match_kernel(selection, (Orphans){0});
}

static Changes choose(const void *selection, Changes changes)
{
    return selection_filter(selection, changes);
}

ChangeFilter filter_of(const Selection *selection)
{
    return (ChangeFilter){choose, selection};
}

const char *subject_of(const Options *options)
{
    if (options->kernel)
        return options->kernel;
    return options->operands.count ? options->operands.items[0] : "this build";
}

void print_pin_events(const Selection *selection, PinEvents events)
{
    const Workspace *workspace = &selection->workspace;
    EACH (event, events) {
        const char *path = workspace_shown(workspace, event->path);
        if (event->copy)
            printf("removed the pin of %s in %s; a copy is at %s\n", event->title, path,
                   workspace_shown(workspace, event->copy));
        else
            printf("pinned %s in %s\n", event->title, path);
    }
}
