#include "edits/pins/orphans.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "edits/guard/in_use.h"
#include "edits/pins/pin_files.h"
#include "formats/ptx/module_id.h"
#include "model/toolchain/names.h"
#include "model/unit/declared.h"
#include "model/unit/manifest.h"
#include "model/unit/products.h"

#include <string.h>

#define SOURCE_IS_GONE "its source is gone"

typedef struct {
    const Layout *layout;
    Units units;
    bool is_complete;
    PinSearch search;
    Map by_folder;                 // the Units that look for pins there
    Map compiled;                  // the absolute paths of the sources
    Map elsewhere;                 // the same for other wrapper folders, once they have been read
    StrList roots, foreign_roots;  // of pins; the latter hold those of sources outside the project's root
    const DeclaredNames *declared; // NULL until it is needed
    OrphanSearch found;
} Census;

static void add_unit(Census *census, const Unit *unit)
{
    const char *source = path_join(census->layout->root, unit->source);
    const StrList roots = pin_roots(&census->search, unit->source);
    const StrList folders = likely_pin_folders(&census->search, unit->source);
    map_add(&census->compiled, source);
    list_extend(&census->roots, roots);
    if (!path_below(source, census->layout->root))
        EACH (root, roots)
            list_add_unique(&census->foreign_roots, *root);
    EACH (folder, folders) {
        if (!map_get(&census->by_folder, *folder))
            map_put(&census->by_folder, *folder, NEW(Units));
        Units *readers = map_get(&census->by_folder, *folder);
        PUSH(readers, *unit);
    }
}

static const DeclaredNames *declared_of(Census *census)
{
    if (!census->declared) {
        DeclaredNames *declared = NEW(DeclaredNames);
        *declared = declared_read(census->layout);
        census->declared = declared;
    }
    return census->declared;
}

// A missing source may only be waiting for the rule that generates it.
static bool source_is_gone(Census *census, const char *source)
{
    const Layout *layout = census->layout;
    const char *path = path_join(layout->root, source);
    if (file_exists(path) || declares_file(declared_of(census), path_local(layout->root, path)))
        return false;
    if (layout->kind.knows_all_sources)
        return !source_is_generated(&census->search, path) || !source_is_subprojects(&census->search, path);
    return !source_is_generated(&census->search, path) && !git_ignores(path);
}

// Only the outermost description's own targets are known. The wrapper's are named after files.
static bool target_is_gone(Census *census, const char *target, const char *source)
{
    const char *root = census->layout->root;
    return !strpbrk(target, "./:") && path_below(path_join(root, source), root) &&
           !source_is_subprojects(&census->search, source) && !declares_target(declared_of(census), target);
}

static bool builds_target(const Layout *layout, const char *name)
{
    const BuiltTargets targets = products_read(layout);
    EACH (target, targets)
        if (str_equal(target->name, name))
            return true;
    return false;
}

// Then the code is still built, but no longer with what was made for `target`.
static bool source_has_changed_target(Census *census, const char *target, const char *source,
                                      const char *arch)
{
    source = path_local(census->layout->root, source);
    bool is_compiled = false;
    EACH (unit, census->units) {
        if (!str_equal(unit->source, source))
            continue;
        if (str_equal(unit->target, target))
            return false;
        is_compiled = is_compiled || files_find_arch(unit->ptx, str_or(arch, ""));
    }
    return is_compiled && declares_fixed_sources(declared_of(census), target) &&
           builds_target(census->layout, target);
}

static Orphan *add_pin(Census *census, const char *path, const char *source, const char *cause)
{
    PUSH(&census->found.orphans, {path, path_local(census->layout->root, source), stored_ptx_arch(path),
                                  cause, .pin = pin_read(path, NEUTRAL_MODULE_ID)});
    return &LAST(census->found.orphans);
}

static bool builds_arch(Units units, const char *arch)
{
    EACH (unit, units)
        if (files_find_arch(unit->ptx, arch) || unit->frozen)
            return true;
    return false;
}

static bool reaches_any(const Pin *pin, Units units)
{
    EACH (unit, units)
        if (pin_is_for(pin, unit))
            return true;
    return false;
}

static void check_folder(Census *census, const char *folder, const char *source, Units units)
{
    const bool knows_all_targets = census->is_complete || census->layout->kind.knows_all_sources;
    const StrList paths = pins_in(LIST(folder), NULL);
    Map pinned = {0};
    Pins unbuilt = {0};
    EACH (path, paths) {
        const Pin *pin = pin_read(*path, NEUTRAL_MODULE_ID);
        const bool is_built = builds_arch(units, stored_ptx_arch(*path));
        if (!pin || !pin->key) {
            if (!is_built)
                add_pin(census, *path, source, "this build has no such architecture");
        } else if (!is_built) {
            PUSH(&unbuilt, pin);
        } else if (knows_all_targets && !reaches_any(pin, units)) {
            const char *cause = str_format("no target \"%s\" compiles its source", pin->target);
            Orphan *orphan = add_pin(census, *path, source, cause);
            orphan->is_lost = target_is_gone(census, pin->target, source) ||
                              source_has_changed_target(census, pin->target, source, orphan->arch);
        } else {
            map_add(&pinned, pin->key);
        }
    }
    EACH (pin, unbuilt) {
        add_pin(census, (*pin)->path, source, "this build has no such architecture");
        if (map_get(&pinned, (*pin)->key))
            PUSH(&census->found.spares, census->found.orphans.items[--census->found.orphans.count]);
    }
}

static StrList glob_below(const char *folder, const char *pattern)
{
    Buffer literal = {0};
    for (const char *c = folder; *c; c++)
        buffer_format(&literal, strchr("*?[", *c) ? "[%c]" : "%c", *c);
    Globber globber = {.watched = &(StrList){0}};
    return glob_search(&globber, path_join(buffer_text(&literal), pattern));
}

// A recursive build has the nvcc wrapper folder in each of its own.
static bool is_compiled_elsewhere(Census *census, const char *root, const char *source)
{
    const StrList tops = LIST(root, census->layout->root);
    EACH (top, tops) {
        if (!map_add(&census->elsewhere, *top))
            continue;
        const StrList owners = glob_below(*top, "**/" STATE_FOLDER "/owner");
        EACH (owner, owners) {
            Layout other = layout_for_wrapper(path_folder(path_folder(*owner)), path_folder(*owner));
            other.state = other.build;
            const Units units = manifest_read(&other, NULL);
            EACH (unit, units)
                if (unit->source)
                    map_add(&census->elsewhere, path_join(other.root, unit->source));
        }
    }
    return map_get(&census->elsewhere, source);
}

// NULL if the source may be another build's.
static const char *why_unreached(Census *census, const char *root, const char *source)
{
    const Layout *layout = census->layout;
    const bool is_inside = path_below(source, layout->root) || path_below(source, layout->build);
    if (!is_inside && !list_has(census->foreign_roots, root))
        return NULL;
    if (source_is_gone(census, source))
        return SOURCE_IS_GONE;
    if (layout->kind.knows_all_sources)
        return is_inside ? "this build does not compile its source" : NULL;
    if (!census->is_complete || is_compiled_elsewhere(census, root, source))
        return NULL;
    return "this build has not compiled its source";
}

static void check_root(Census *census, const char *root)
{
    const Layout *layout = census->layout;
    const char *top = path_local(layout->root, path_join(root, PINS_FOLDER));
    if (!file_exists(top))
        return;
    StrList folders = glob_below(top, "**/*" PINS_ENDING "/*.ptx");
    EACH (path, folders)
        *path = path_folder(*path);
    folders = list_unique(folders);
    EACH (folder, folders) {
        const char *source = pin_folder_source(&census->search, root, *folder);
        const Units *readers = map_get(&census->by_folder, *folder);
        // The wrapper keeps the units of sources that have gone.
        if (readers && (layout->kind.knows_all_sources || file_exists(readers->items->source))) {
            check_folder(census, *folder, source, *readers);
            continue;
        }
        const char *cause = why_unreached(census, root, source);
        const StrList paths = cause ? pins_in(LIST(*folder), NULL) : (StrList){0};
        EACH (path, paths)
            add_pin(census, *path, source, cause)->is_lost = str_equal(cause, SOURCE_IS_GONE);
    }
}

// The path is ptx/TARGET/SOURCE/…, and the nvcc wrapper's target is a path as well.
static const char *source_of_format_1(const Census *census, const char *root, const char *path)
{
    path = path_below(path_join(census->layout->root, path), root);
    const char *name = strchr(path_folder(path) + strlen(PINS_FOLDER "/"), '/');
    for (const char *rest = name; rest; rest = strchr(rest + 1, '/'))
        if (map_get(&census->compiled, path_join(root, rest + 1)) || file_exists(path_join(root, rest + 1)))
            return path_join(root, rest + 1);
    return path_join(root, name ? name + 1 : path);
}

static void check_format_1(Census *census, const char *root)
{
    const char *top = path_relative(path_join(root, PINS_FOLDER), census->layout->root);
    const StrList paths = glob_below(top, "*/*/**/compute_*.ptx");
    Map reached = {0};
    EACH (unit, census->units)
        EACH (ptx, unit->ptx)
            if (paths.count && (census->layout->kind.knows_all_sources || file_exists(unit->source)))
                map_add(&reached, unit_pin_path(unit, ptx->arch));
    const bool knows_all = census->is_complete || census->layout->kind.knows_all_sources;
    EACH (path, paths) {
        if (map_get(&reached, *path) || str_ends(path_folder(*path), PINS_ENDING) ||
            !pin_read(*path, NEUTRAL_MODULE_ID))
            continue;
        const char *source = source_of_format_1(census, root, *path);
        const char *target = list_split(path_below(*path, top), "/").items[0];
        const char *cause = "this build has no such target, source or architecture";
        // A name such as @up stands for a path that is not known here.
        if (!strchr(*path, '@') && source_is_gone(census, source))
            add_pin(census, *path, source, SOURCE_IS_GONE)->is_lost = true;
        else if (knows_all || map_get(&census->compiled, source))
            add_pin(census, *path, source, cause)->is_lost = target_is_gone(census, target, source);
    }
}

static void check_edit(Census *census, UnitFile file, const char *source, const char *target, Map *seen)
{
    const char *path = file.path;
    // Every build comes here, so it does not read each file that an earlier one has left.
    if (!map_add(seen, path) || (!census->is_complete && store_seems_pristine(census->layout, path)) ||
        store_is_pristine(census->layout, path))
        return;
    Changes edits = {0};
    if (orphan_edits(census->layout, path, NEUTRAL_MODULE_ID, &edits) && !edits.count)
        return;
    Orphan orphan = {path, source, file.arch, .is_edit = true, .is_lost = true};
    if (source && source_is_gone(census, source)) {
        orphan.cause = SOURCE_IS_GONE;
    } else if (source && target_is_gone(census, target, source)) {
        orphan.cause = str_format("its target \"%s\" is gone", target);
    } else if (source && source_has_changed_target(census, target, source, orphan.arch)) {
        orphan.cause = str_format("its source has moved from \"%s\" to another target", target);
    } else {
        orphan.cause = "the build no longer uses that file";
        orphan.is_lost = false;
    }
    PUSH(&census->found.orphans, orphan);
}

static void check_edits(Census *census)
{
    Map seen = {0};
    EACH (unit, census->units) {
        // The nvcc wrapper is never told that a source has gone.
        const bool is_gone =
            !census->layout->kind.knows_all_sources && unit->source && !file_exists(unit->source);
        EACH (ptx, unit->ptx) {
            if (is_gone)
                check_edit(census, *ptx, unit->source, unit->target, &seen);
            map_add(&seen, ptx->path);
        }
    }
    const Units dropped = manifest_dropped(census->layout);
    EACH (unit, dropped)
        EACH (ptx, unit->ptx)
            check_edit(census, *ptx, unit->source, unit->target, &seen);
    const FilesInUse files = in_use_files(census->layout);
    EACH (file, files)
        check_edit(census, (UnitFile){FILE_EDITABLE_PTX, file->arch, file->path}, file->source, file->target,
                   &seen);
}

OrphanSearch orphans_find(const Layout *layout, Units units, bool is_complete)
{
    Census census = {layout, units, is_complete, {.layout = layout}, .roots = LIST(layout->root)};
    EACH (unit, units)
        if (unit->source)
            add_unit(&census, unit);
    const StrList roots = list_unique(census.roots);
    EACH (root, roots)
        check_root(&census, *root);
    check_format_1(&census, layout->root);
    const Subprojects *subprojects = subproject_roots_read(layout);
    EACH (project, *subprojects)
        check_format_1(&census, project->root);
    check_edits(&census);
    return census.found;
}

bool orphan_edits(const Layout *layout, const char *path, const char *module_id, Changes *edits)
{
    Editable editable;
    const bool is_open = editable_open(layout, path, true, &editable);
    store_close(&editable.store);
    *edits = (Changes){0};
    if (!is_open || !editable.state.base || !editable_is_edited(&editable))
        return is_open;
    const char *base = with_module_id(editable.state.base, module_id);
    const MergeInput input = {path, base, with_module_id(editable.state.written, module_id),
                              with_module_id(editable.text, module_id), .compiled = base};
    Merged merged;
    if (!merge(&input, &merged))
        return false;
    changes_extend(edits, merged.edited);
    changes_extend(edits, merged.stale_edits);
    return true;
}
