#include "edits/copies.h"

#include "base/file.h"
#include "binary/demangle.h"
#include "edits/in_use.h"
#include "ptx/token.h"

#include <string.h>

// The code of a kernel that other files can share, or NULL.
static const char *shared_code(const char *path, const char *key)
{
    const char *text = file_text(path);
    const PtxModule *module =
        text && strstr(text, strchr(key, ' ') + 1) ? ptx_parse(path, text_from_any_editor(text)) : NULL;
    const PtxItem *item = module ? ptx_find(module, key) : NULL;
    return item && (item->is_visible || item->is_weak) ? canonical_text(module, item) : NULL;
}

static bool check_kernel(const Unit *owner, const char *path, const char *key, const Unit *other)
{
    // Between relocatable files, the edited copy is made strong and wins.
    if (str_equal(owner->object, other->object) || (owner->relocatable && other->relocatable))
        return true;
    EACH (ptx, other->ptx) {
        const bool same_arch = str_equal(ptx->arch, unit_arch_of(owner, path));
        const char *code = same_arch || other->ptx.count == 1 ? shared_code(ptx->path, key) : NULL;
        if (code && !str_equal(code, shared_code(path, key)))
            return fail("%s is edited in %s, but %s (target \"%s\") has its own copy of it, and the linker "
                        "may pick either",
                        demangle(strchr(key, ' ') + 1), unit_label(owner), unit_label(other),
                        other->target) ||
                   hint("make the same edit in %s, instantiate it in one file only, or set \"rdc\" for both",
                        ptx->path);
    }
    return true;
}

bool copies_check(const Layout *layout, StrList targets)
{
    const EditedFiles files = in_use_shared_kernels(layout, targets);
    const Units units = files.count ? manifest_read(layout, NULL) : (Units){0};
    EACH (file, files) {
        const Units owners = manifest_read(layout, file->path);
        EACH (other, units) {
            if (!owners.count || !list_has(targets, other->target))
                continue;
            EACH (key, file->kernels)
                if (!check_kernel(owners.items, file->path, *key, other))
                    return false;
        }
    }
    return true;
}
