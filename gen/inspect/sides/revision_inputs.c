// Whether a revision has the files that a compile has read.
#include "inspect/sides/revision.h"

#include "base/file.h"
#include "base/path.h"
#include "model/unit/pin_places.h"
#include "rules/fresh/record.h"

static StrList recorded_names(const Workspace *workspace, const Unit *unit, SeenKind kind)
{
    const Layout *layout = &workspace->folder.layout;
    StrList names = {0};
    EACH (call, unit->ptxas) {
        const Record record =
            record_read(path_join(layout->root, layout_record(layout, compiled_ptx_path(call->ptx))));
        if (!record.command)
            return (StrList){0};
        list_extend(&names, record_names(&record, kind));
    }
    return names;
}

StrList revision_inputs(const Workspace *workspace, const Unit *unit)
{
    StrList paths = recorded_names(workspace, unit, SEEN_INPUT);
    list_extend(&paths, recorded_names(workspace, unit, SEEN_HEADER));
    paths = list_unique(paths);
    EACH (path, paths)
        *path = path_join(workspace->folder.layout.root, *path);
    return paths;
}

static bool has_same_pins(Revision *revision, const Unit *unit)
{
    const Layout *layout = &revision->scope->workspace->folder.layout;
    StrList folders = pin_folders(&(PinSearch){.layout = layout}, unit->source);
    ADD(&folders, unit->pin_folder);
    EACH (each, folders) {
        const char *folder = path_join(layout->root, *each);
        StrList names = folder_names(folder);
        list_extend(&names, folder_names(snapshot_path(&revision->snapshot, folder)));
        EACH (name, names)
            if (snapshot_differs(&revision->snapshot, path_join(folder, *name)))
                return false;
    }
    return true;
}

bool revision_has_same_files(Revision *revision, const Unit *unit)
{
    const Workspace *workspace = revision->scope->workspace;
    const Layout *layout = &workspace->folder.layout;
    StrList inputs = revision_inputs(workspace, unit);
    if (!inputs.count || unit->ptxas.count != unit->cubins.count)
        return false;
    EACH (file, revision->generated.files)
        if (list_has(inputs, file->path) && snapshot_differs(&revision->snapshot, file->path))
            return false;
    EACH (path, inputs) {
        const bool is_copied = path_below(*path, revision->snapshot.top) || path_below(*path, layout->build);
        if (is_copied && snapshot_differs(&revision->snapshot, *path))
            return false;
    }
    // A file that only one side has can win a search, or answer a __has_include.
    list_extend(&inputs, recorded_names(workspace, unit, SEEN_PROBE));
    EACH (path, inputs)
        if (map_get(&revision->one_sided, path_name(*path)))
            return false;
    return has_same_pins(revision, unit);
}
