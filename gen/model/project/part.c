#include "model/project/part.h"

#include "base/arena.h"
#include "base/path.h"

Part *part_outermost(const Layout *layout)
{
    Part *part = NEW(Part);
    *part = (Part){"project", NULL, "", "project", layout, *layout, ".", .build = layout->build_from_root};
    return part;
}

Part *part_of_subproject(const Part *parent, const char *key, const char *root)
{
    const Layout *outer = parent->outer;
    Part *part = part_outermost(outer);
    part->prefix = str_format("%s%s:", parent->prefix, key);
    part->folder = path_argument(path_relative(root, outer->root));
    part->build = str_format("%s/%s" PROJECT_ENDING, parent->build, key);
    part->layout = layout_for_build(root, path_join(outer->root, part->build));
    return part;
}

bool part_is_subproject(const Part *part)
{
    return *part->prefix;
}

const char *part_path(const Part *part, const char *written)
{
    if (part_is_subproject(part))
        written = path_join(part->folder, path_local(part->layout.root, written));
    return layout_path(part->outer, written);
}

const char *part_source_name(const Part *part, const char *source)
{
    if (part_is_subproject(part) && *source != '/') {
        const char *absolute = path_join(part->outer->root, source);
        source = layout_path(&part->layout, path_relative(absolute, part->layout.root));
    }
    return layout_source_name(&part->layout, source);
}
