#include "inspect/sides/changed_files.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "inspect/sides/revision.h"
#include "model/project/sources.h"

#include <string.h>

// No build is taken to run these, or to make code or flags of them.
#define INERT_FILES                                                                                          \
    "*.md *.rst *.pdf *.png *.jpg *.svg *.ipynb README* LICENSE* COPYING* .gitignore .gitattributes "        \
    ".gitmodules .clang-format .clang-tidy .editorconfig test_*.py *_test.py bench*.py"

bool is_named_like(const char *path, const char *patterns)
{
    const StrList list = list_split(patterns, " ");
    EACH (pattern, list)
        if (glob_matches(*pattern, path_name(path)))
            return true;
    return false;
}

bool is_newer_than_any(const char *path, StrList changed)
{
    const int64_t date = file_info(path).modified;
    EACH (each, changed)
        if (date >= file_info(file_exists(*each) ? *each : path_folder(*each)).modified)
            return true;
    return false;
}

static bool is_pin(const char *path)
{
    return strstr(path, "/ptx/") && (str_ends(path, ".ptx") || str_ends(path_folder(path), ".pins"));
}

// A CUDA file that this build does not read belongs to another build, or to the revision's.
static bool needs_no_reader(const Workspace *workspace, const char *path)
{
    return is_named_like(path, INERT_FILES " *.cu *.cuh") || is_pin(path) ||
           strstr(path, "/.github/workflows/") || str_equal(path, workspace->folder.description);
}

static Map read_files(const Workspace *workspace)
{
    Map read = {0};
    EACH (unit, workspace->units) {
        const StrList inputs = revision_inputs(workspace, unit);
        EACH (input, inputs)
            if (map_add(&read, *input))
                map_add(&read, path_real(*input));
    }
    return read;
}

ChangedFiles changed_files_find(Snapshot *snapshot, const Workspace *workspace)
{
    ChangedFiles changed = {0};
    StrList others = {0};
    EACH (path, snapshot->touched) {
        const bool has_same_link =
            str_equal(file_link_target(*path), file_link_target(snapshot_path(snapshot, *path)));
        if (has_same_link && !snapshot_differs(snapshot, *path))
            continue;
        ADD(&changed.all, *path);
        if (!needs_no_reader(workspace, *path))
            ADD(&others, *path);
    }
    const Map read = others.count ? read_files(workspace) : (Map){0};
    EACH (path, others) {
        if (map_get(&read, *path))
            continue;
        ADD(&changed.unread, *path);
        if (!source_language(*path) && !source_is_header(*path))
            ADD(&changed.scripts, *path);
    }
    return changed;
}
