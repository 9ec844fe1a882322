#include "edits/copies.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/demangle.h"
#include "edits/in_use.h"
#include "ptx/kernel_name.h"
#include "ptx/token.h"
#include "unit/manifest.h"

#include <string.h>

// NULL if the file names none of the kernels.
static const PtxModule *read_if_sharing(const char *path, StrList keys)
{
    arena_scratch_begin();
    const char *text = str_or(file_text(path), "");
    arena_scratch_end();
    EACH (key, keys)
        if (strstr(text, key_symbol(*key)))
            return ptx_parse(path, text_from_any_editor(str_copy(text, strlen(text))));
    return NULL;
}

// The code of a kernel that other files can share, or NULL.
static const char *shared_code(const PtxModule *module, const char *key)
{
    const PtxItem *item = module ? ptx_find(module, key) : NULL;
    return item && (item->is_visible || item->is_weak) ? item_digest(module, item) : NULL;
}

static bool check_unit(const Unit *owner, const FileInUse *file, const Unit *other)
{
    // Between relocatable files, the edited copy is made strong and wins.
    if (str_equal(owner->object, other->object) || (owner->relocatable && other->relocatable))
        return true;
    EACH (ptx, other->ptx) {
        if (!str_equal(ptx->arch, unit_arch_of(owner, file->path)) && other->ptx.count > 1)
            continue;
        const PtxModule *theirs = read_if_sharing(ptx->path, file->kernels);
        const PtxModule *ours = theirs ? read_if_sharing(file->path, file->kernels) : NULL;
        EACH (key, file->kernels) {
            const char *code = shared_code(theirs, *key);
            if (code && !str_equal(code, shared_code(ours, *key)))
                return fail("%s is edited in %s, but %s (target \"%s\") has its own copy of it, and the "
                            "linker "
                            "may pick either",
                            demangle(key_symbol(*key)), unit_label(owner), unit_label(other),
                            other->target) ||
                       hint("make the same edit in %s, instantiate it in one file only, or set \"rdc\" for "
                            "both",
                            ptx->path);
        }
    }
    return true;
}

bool copies_check(const Layout *layout, StrList targets)
{
    const FilesInUse files = in_use_files(layout);
    Units units = {0};
    EACH (file, files) {
        if (!file->kernels.count || !list_has(targets, file->target))
            continue;
        if (!units.count)
            units = manifest_read(layout, NULL);
        const Unit *owner = NULL;
        EACH (unit, units)
            if (unit_arch_of(unit, file->path))
                owner = unit;
        EACH (other, units)
            if (owner && list_has(targets, other->target) && !check_unit(owner, file, other))
                return false;
    }
    return true;
}
