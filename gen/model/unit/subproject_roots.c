#include "model/unit/subproject_roots.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

const char *subproject_roots_path(const Layout *layout)
{
    return layout_in_state(layout, "taken-in");
}

bool subproject_roots_write(const Layout *layout, const Subprojects *projects)
{
    StrList lines = {0};
    EACH (project, *projects)
        ADD(&lines, path_relative(project->root, layout->root), path_relative(project->build, layout->build));
    return lines.count ? file_update_lines(subproject_roots_path(layout), lines)
                       : file_remove(subproject_roots_path(layout));
}

const Subprojects *subproject_roots_read(const Layout *layout)
{
    Subprojects *projects = NEW(Subprojects);
    const StrList lines = file_lines(subproject_roots_path(layout));
    for (size_t i = 0; i + 1 < lines.count; i += 2)
        PUSH(projects, layout_for_build(path_join(layout->root, lines.items[i]),
                                        path_join(layout->build, lines.items[i + 1])));
    return projects;
}
