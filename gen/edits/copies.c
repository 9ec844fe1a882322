#include "edits/copies.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/demangle.h"
#include "edits/in_use.h"
#include "ptx/kernel_name.h"
#include "ptx/token.h"
#include "unit/manifest.h"

#include <string.h>

// A file with changed kernels that others can have copies of.
typedef struct {
    const FileInUse *file;
    const Unit *unit;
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

static bool may_clash(const Owner *owner, const Unit *other, const UnitFile *ptx)
{
    // Between relocatable files, the edited copy is made strong and wins.
    if (str_equal(owner->unit->object, other->object) || (owner->unit->relocatable && other->relocatable))
        return false;
    return other->ptx.count == 1 || str_equal(ptx->arch, unit_arch_of(owner->unit, owner->file->path));
}

// Those of its kernels that are changed somewhere. Most files have none, and so take no lasting memory.
static StrList changed_kernels_in(const char *path, const Map *owners)
{
    StrList keys = {0};
    arena_scratch_begin();
    const char *text = str_or(file_text(path), "");
    arena_scratch_end();
    for (text = strstr(text, ".entry"); text; text = strstr(text, ".entry")) {
        text += strlen(".entry");
        text += strspn(text, " \t\r\n");
        const Bytes name = {text, strcspn(text, "( \t\r\n")};
        if (map_get_bytes(owners, name))
            ADD(&keys, str_concat("function ", str_copy(name.data, name.size)));
    }
    return keys;
}

static bool refuse_copy(const Owner *owner, const char *key, const Unit *other, const UnitFile *ptx)
{
    return fail("%s is edited in %s, but %s (target \"%s\") has its own copy of it, and the linker may pick "
                "either",
                demangle(key_symbol(key)), unit_label(owner->unit), unit_label(other), other->target) ||
           hint("make the same edit in %s, instantiate it in one file only, or set \"rdc\" for both",
                ptx->path);
}

static bool check_file(const Map *by_kernel, const Unit *other, const UnitFile *ptx)
{
    const StrList keys = changed_kernels_in(ptx->path, by_kernel);
    const PtxModule *theirs = NULL;
    EACH (key, keys) {
        const Owners *owners = map_get(by_kernel, key_symbol(*key));
        EACH (each, *owners) {
            Owner *owner = *each;
            if (!may_clash(owner, other, ptx))
                continue;
            if (!theirs)
                theirs = read_module(ptx->path);
            if (!owner->module)
                owner->module = read_module(owner->file->path);
            const char *code = shared_code(theirs, *key);
            if (code && !str_equal(code, shared_code(owner->module, *key)))
                return refuse_copy(owner, *key, other, ptx);
        }
    }
    return true;
}

// The Owners of each kernel, by its name.
static Map owners_by_kernel(const Map *files, Units units)
{
    Map by_kernel = {0};
    EACH (unit, units) {
        EACH (ptx, unit->ptx) {
            const FileInUse *file = map_get(files, ptx->path);
            if (!file)
                continue;
            Owner *owner = NEW(Owner);
            *owner = (Owner){file, unit, NULL};
            EACH (key, file->kernels) {
                if (!map_get(&by_kernel, key_symbol(*key)))
                    map_put(&by_kernel, key_symbol(*key), NEW(Owners));
                Owners *owners = map_get(&by_kernel, key_symbol(*key));
                PUSH(owners, owner);
            }
        }
    }
    return by_kernel;
}

bool copies_check(const Layout *layout, StrList targets)
{
    Map linked = {0};
    EACH (target, targets)
        map_add(&linked, *target);
    Map changed = {0};
    const FilesInUse files = in_use_files(layout);
    EACH (file, files)
        if (file->kernels.count && map_get(&linked, file->target))
            map_put(&changed, file->path, file);
    if (!changed.count)
        return true;
    const Units units = manifest_read(layout, NULL);
    const Map by_kernel = owners_by_kernel(&changed, units);
    EACH (other, units)
        EACH (ptx, other->ptx)
            if (map_get(&linked, other->target) && !check_file(&by_kernel, other, ptx))
                return false;
    return true;
}
