#include "model/unit/subproject_roots.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

const char *taken_in_path(const Layout *layout)
{
    return layout_in_state(layout, "taken-in");
}

bool taken_in_write(const Layout *layout, const TakenIn *projects)
{
    Buffer text = {0};
    EACH (project, *projects)
        buffer_format(&text, "%s\n%s\n", path_relative(project->root, layout->root),
                      path_relative(project->build, layout->build));
    return projects->count ? file_update(taken_in_path(layout), buffer_bytes(&text))
                           : file_remove(taken_in_path(layout));
}

const TakenIn *taken_in_read(const Layout *layout)
{
    TakenIn *projects = NEW(TakenIn);
    const StrList lines = file_lines(taken_in_path(layout));
    for (size_t i = 0; i + 1 < lines.count; i += 2)
        PUSH(projects, layout_for_build(path_join(layout->root, lines.items[i]),
                                        path_join(layout->build, lines.items[i + 1])));
    return projects;
}
