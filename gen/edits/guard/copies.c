#include "edits/guard/copies.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "edits/guard/in_use.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/scan.h"
#include "formats/ptx/token.h"
#include "model/unit/manifest.h"

#include <string.h>

// A file with changed kernels that others can have copies of.
typedef struct {
    const LinkedFile *file;
    const PtxModule *module; // NULL until it is needed
} Owner;

typedef VEC(Owner *) Owners;

static const PtxModule *read_module(const char *path)
{
    return ptx_parse(path, text_from_any_editor(str_or(file_text(path), "")));
}

// The code of a kernel that other files can share, or NULL.
static const char *shared_code(const PtxModule *module, const char *key)
{
    const PtxItem *item = module ? ptx_find(module, key) : NULL;
    return item && (item->is_visible || item->is_weak) ? item_digest(module, item) : NULL;
}

static bool may_clash(const LinkedFile *edited, const LinkedFile *other)
{
    const bool is_same_unit = str_equal(path_folder(edited->path), path_folder(other->path));
    // Between relocatable files, the edited copy is made strong and wins.
    if (is_same_unit || !edited->unit->object || (edited->unit->relocatable && other->unit->relocatable))
        return false;
    return other->unit->ptx.count == 1 || str_equal(other->arch, edited->arch);
}

// Those of its kernels that are changed somewhere. Most files have none, and so take no lasting memory.
static StrList changed_kernels_in(const char *path, const Map *owners)
{
    StrList keys = {0};
    ArenaMark *mark = arena_mark();
    const char *text = str_or(file_text(path), "");
    arena_keep(mark);
    for (Bytes name = ptx_next_kernel(&text); name.data; name = ptx_next_kernel(&text))
        if (map_get_bytes(owners, name))
            ADD(&keys, str_concat("function ", str_copy(name.data, name.size)));
    arena_release(mark);
    return keys;
}

static bool refuse_copy(const LinkedFile *edited, const char *key, const LinkedFile *other)
{
    // A user's build may link in any folder.
    const char *path =
        other->layout->kind.root_is_project ? path_local(other->layout->root, other->path) : other->path;
    return fail("%s is edited in %s, but %s (target \"%s\") has its own copy of it, and the linker may pick "
                "either",
                demangle(key_symbol(key)), unit_label(edited->unit), unit_label(other->unit),
                other->unit->target) ||
           hint("make the same edit in %s, instantiate it in one file only, or set \"rdc\" for both", path);
}

static bool check_file(const Map *by_kernel, const LinkedFile *other, MayMeet *may_meet)
{
    const StrList keys = changed_kernels_in(other->path, by_kernel);
    const PtxModule *theirs = NULL;
    EACH (key, keys) {
        const Owners *owners = map_get(by_kernel, key_symbol(*key));
        EACH (each, *owners) {
            Owner *owner = *each;
            if (!may_clash(owner->file, other))
                continue;
            if (!theirs)
                theirs = read_module(other->path);
            if (!owner->module)
                owner->module = read_module(owner->file->path);
            const char *code = shared_code(theirs, *key);
            const bool differs = code && !str_equal(code, shared_code(owner->module, *key));
            if (differs && (!may_meet || may_meet(owner->file, other)))
                return refuse_copy(owner->file, *key, other);
        }
    }
    return true;
}

// The Owners of each kernel, by its name.
static Map owners_by_kernel(LinkedFiles files)
{
    Map by_kernel = {0};
    EACH (file, files) {
        Owner *owner = NEW(Owner);
        owner->file = file;
        EACH (key, file->changed) {
            if (!map_get(&by_kernel, key_symbol(*key)))
                map_put(&by_kernel, key_symbol(*key), NEW(Owners));
            Owners *owners = map_get(&by_kernel, key_symbol(*key));
            PUSH(owners, owner);
        }
    }
    return by_kernel;
}

void linked_files_add(LinkedFiles *files, const Layout *layout, Units units)
{
    Map changed = {0};
    const FilesInUse in_use = in_use_files(layout);
    EACH (file, in_use)
        map_put(&changed, file->path, &file->kernels);
    EACH (unit, units) {
        EACH (ptx, unit->ptx) {
            const StrList *kernels = map_get(&changed, ptx->path);
            PUSH(files, {layout, unit, ptx->arch, path_join(layout->root, ptx->path),
                         kernels ? *kernels : (StrList){0}});
        }
    }
}

bool copies_agree(LinkedFiles edited, LinkedFiles others, MayMeet *may_meet)
{
    const Map by_kernel = owners_by_kernel(edited);
    EACH (other, others)
        if (by_kernel.count && !check_file(&by_kernel, other, may_meet))
            return false;
    return true;
}

bool copies_check(const Layout *layout, StrList targets)
{
    Map linked = {0};
    EACH (target, targets)
        map_add(&linked, *target);
    bool has_changes = false;
    const FilesInUse in_use = in_use_files(layout);
    EACH (file, in_use)
        if (file->kernels.count && map_get(&linked, file->target))
            has_changes = true;
    if (!has_changes)
        return true;
    const Units all = manifest_read(layout, NULL);
    Units units = {0};
    EACH (unit, all)
        if (map_get(&linked, unit->target))
            PUSH(&units, *unit);
    LinkedFiles files = {0};
    linked_files_add(&files, layout, units);
    return copies_agree(files, files, NULL);
}
