// Whether a link keeps the code of each variant of a source.
#include "edits/guard/copies.h"

#include "base/diag.h"
#include "base/file.h"
#include "edits/changes/dependencies.h"
#include "formats/binary/elf.h"
#include "formats/ptx/module_id.h"
#include "model/toolchain/names.h"
#include "model/unit/manifest.h"

// Since CUDA 13, the host function of a template kernel is local unless the code is relocatable. Each object
// then launches its own copy.
static Map global_symbols(const Unit *unit)
{
    Map names = {0};
    Bytes content = {0};
    if (!file_read(unit->object, &content))
        return names;
    const Elf elf = elf_read(content);
    EACH (symbol, elf.symbols)
        if (symbol->is_defined && symbol->is_global)
            map_add(&names, symbol->name);
    return names;
}

static const PtxModule *compiled_module(const UnitFile *ptx)
{
    const char *text = ptx ? file_text(compiled_ptx_path(ptx->path)) : NULL;
    return text ? ptx_parse(ptx->path, with_module_id(text, NEUTRAL_MODULE_ID)) : NULL;
}

static bool check_pair(const Unit *variant, const Unit *other)
{
    const Map ours = global_symbols(variant);
    const Map theirs = global_symbols(other);
    EACH (ptx, variant->ptx) {
        const PtxModule *one = compiled_module(ptx);
        const PtxModule *two = compiled_module(files_find_arch(other->ptx, ptx->arch));
        if (!one || !two)
            continue;
        EACH (item, one->items) {
            const PtxItem *twin = item->is_kernel ? ptx_find(two, item->key) : NULL;
            if (twin && map_get(&ours, item->name) && map_get(&theirs, item->name) &&
                !str_equal(item_digest(one, item), item_digest(two, twin)))
                return fail("the variant \"%s\" of %s has other code for %s than another compile of that "
                            "file, "
                            "and the linker would keep only one",
                            variant->variant, variant->source, ptx_item_title(item)) ||
                       hint("give it a name, a namespace or a template argument of its own, as by a define");
        }
    }
    return true;
}

bool variants_check(const Layout *layout, StrList targets)
{
    // Only their lines have this key.
    const Units variants = manifest_read(layout, "variant");
    EACH (variant, variants) {
        if (!variant->variant || !variant->object || !list_has(targets, variant->target))
            continue;
        const Units others = manifest_read(layout, variant->source);
        EACH (other, others)
            if (other->object && str_equal(other->source, variant->source) &&
                !str_equal(other->object, variant->object) && list_has(targets, other->target) &&
                !check_pair(variant, other))
                return false;
    }
    return true;
}
