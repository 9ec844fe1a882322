#include "base/layout.h"

#include "base/hash.h"
#include "base/path.h"

#include <string.h>

Layout layout_for_wrapper(const char *root, const char *folder)
{
    Layout layout = {.root = path_real(root), .build = path_real(folder), .start = path_cwd()};
    layout.build_from_root = path_argument(path_relative(layout.build, layout.root));
    layout.root_from_build = path_relative(layout.root, layout.build);
    layout.state = layout.build_from_root;
    layout.kind = (FolderKind){.lies_in_users_tree = true};
    return layout;
}

Layout layout_for_build(const char *root, const char *build)
{
    Layout layout = layout_for_wrapper(root, build);
    layout.state = layout_in_build(&layout, STATE_FOLDER);
    layout.kind = (FolderKind){.knows_all_sources = true, .has_rules = true, .root_is_project = true};
    return layout;
}

const char *layout_in_build(const Layout *layout, const char *name)
{
    return str_format("%s/%s", layout->build_from_root, name);
}

const char *layout_in_state(const Layout *layout, const char *name)
{
    return str_format("%s/%s", layout->state, name);
}

bool layout_holds(const Layout *layout, const char *path)
{
    return path_below(path, layout->build_from_root);
}

bool layout_takes_name(const char *name)
{
    return str_among(
               name,
               "all clean build.ninja Makefile makefile GNUmakefile cuninja.mk compile_commands.json") ||
           str_starts(name, ".ninja") || path_below(name, STATE_FOLDER);
}

const char *layout_path(const Layout *layout, const char *written)
{
    const char *generated = path_below(path_join(layout->root, written), layout->build);
    if (generated)
        return str_equal(generated, ".") ? layout->build_from_root : layout_in_build(layout, generated);
    return path_argument(path_local(layout->root, written));
}

const char *layout_file(const Layout *layout, const char *opened)
{
    if (str_ends(opened, "/.."))
        opened = path_real(opened);
    else if (strstr(opened, "/../"))
        opened = str_format("%s/%s", path_real(path_folder(opened)), path_name(opened));
    return layout_path(layout, opened);
}

const char *layout_from_build(const Layout *layout, const char *path)
{
    const char *generated = path_below(path, layout->build_from_root);
    return generated ? generated : path_join(layout->root_from_build, path);
}

const char *layout_source_name(const Layout *layout, const char *source)
{
    const char *generated = path_below(source, layout->build_from_root);
    if (generated)
        return str_concat("@build/", generated);
    if (*source == '/')
        return str_concat("@abs", source);
    const char *rest = str_after(source, "../");
    if (rest)
        return str_concat("@up/", layout_source_name(layout, rest));
    // A real folder named "@up" must not meet the made-up one.
    const char *name = path_join(".", source);
    return *name == '@' ? str_concat("@", name) : name;
}

const char *layout_step_id(const Layout *layout, const char *output)
{
    return hash_name(layout_from_build(layout, output));
}

const char *layout_step_file(const Layout *layout, const char *output, const char *extension)
{
    return str_format("%s/steps/%s%s", layout->state, layout_step_id(layout, output), extension);
}

const char *layout_record(const Layout *layout, const char *output)
{
    return layout_step_file(layout, output, RECORD_EXTENSION);
}

const char *layout_rules_record(const Layout *layout)
{
    return layout_in_state(layout, "watched");
}

const char *layout_change_marker(const Layout *layout, const char *output)
{
    return str_format("%s/" CHANGE_MARKERS "/%s", layout->state, layout_step_id(layout, output));
}

const char *layout_temporary(const char *output)
{
    return str_concat(output, "_tmp");
}
