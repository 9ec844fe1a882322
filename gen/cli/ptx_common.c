#include "cli/ptx_common.h"

#include <stdio.h>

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
