// `cuninja clean`. It reads no description and runs no tool, so it also works when those are broken.
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "cli/options.h"
#include "fresh/record.h"
#include "stand_in/folder.h"
#include "step/last_cubin.h"

#include <stdio.h>
#include <unistd.h>

static bool is_in_build(const Layout *layout, const char *path)
{
    const char *inside = path_below(path_join(layout->root, path), layout->build);
    return inside && !str_equal(inside, ".");
}

static StrList outputs_of_rules(const Layout *layout)
{
    const char *text = str_or(file_text(layout_in_state(layout, OUTPUTS_LIST)), "");
    StrList names = list_split(text, "\n");
    // A name that is cut short may be that of a folder with edits.
    if (names.count && !str_ends(text, "\n"))
        names.count--;
    StrList paths = {0};
    EACH (name, names) {
        const char *path = path_join(layout->build_from_root, *name);
        if (**name != '/' && is_in_build(layout, path))
            ADD(&paths, path);
    }
    return paths;
}

// Also those of targets that are gone, and those among the sources. One that has changed since is the user's.
static StrList outputs_on_record(const Layout *layout)
{
    StrList paths = {0};
    const char *folder = layout_in_state(layout, "steps");
    const StrList names = folder_names(folder);
    EACH (name, names) {
        if (!str_ends(*name, RECORD_EXTENSION))
            continue;
        const Record record = record_read(path_join(folder, *name));
        EACH (seen, record.seen) {
            const bool is_intact_output = seen->kind == SEEN_OUTPUT && !file_info(seen->name).is_folder &&
                                          str_equal(seen->value, file_signature(seen->name));
            if (is_intact_output || (seen->kind == SEEN_SIDE_FILE && is_in_build(layout, seen->name)))
                ADD(&paths, seen->name);
        }
    }
    return paths;
}

static bool remove_output(const char *path, size_t *count)
{
    if (!file_link_target(path) && !file_exists(path))
        return true;
    ++*count;
    if (file_link_target(path) || !file_info(path).is_folder)
        return file_remove(path);
    folder_remove(path);
    return !file_exists(path) || fail_system("cannot remove %s", path);
}

static bool remove_outputs(const Layout *layout, size_t *count)
{
    StrList paths = outputs_of_rules(layout);
    list_extend(&paths, outputs_on_record(layout));
    EACH (path, paths) {
        StrList files = LIST(*path);
        if (str_ends(*path, ".cubin") && is_in_build(layout, *path))
            list_extend(&files, splice_files(*path));
        EACH (file, files)
            if (!remove_output(*file, count))
                return false;
    }
    return true;
}

static bool without_build_folder(const Options *options)
{
    if (file_exists(options_description(options))) {
        printf("nothing has been built in %s\n", options_build(options));
        return true;
    }
    fail("%s is no build folder, and there is no description at %s", options_build(options),
         options_description(options));
    if (file_exists(stand_in_layout().build))
        hint("clean a build through the stand-in in its own way, as with `make clean`; edits stay");
    return hint("-B names another folder");
}

bool command_clean(const Options *options)
{
    BuildFolder folder;
    if (!build_folder_load(options_build(options), &folder))
        return false;
    if (!folder.description)
        return without_build_folder(options);
    const Layout layout = layout_for_build(path_folder(folder.description), options_build(options));
    const int lock = folder_enter(layout.root) ? backend_lock(&layout) : -1;
    if (lock < 0)
        return false;
    size_t count = 0;
    const bool ok = remove_outputs(&layout, &count);
    close(lock);
    if (ok)
        printf("removed %zu file%s; the editable PTX stays\n", count, count == 1 ? "" : "s");
    return ok;
}
