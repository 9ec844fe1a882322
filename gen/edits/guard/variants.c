// Whether a link keeps the code of each variant of a source.
#include "edits/guard/copies.h"

#include "base/diag.h"
#include "base/file.h"
#include "edits/changes/dependencies.h"
#include "formats/binary/demangle.h"
#include "formats/binary/elf.h"
#include "formats/ptx/module_id.h"
#include "model/toolchain/names.h"
#include "model/unit/manifest.h"

// One compile of the source, for one architecture.
typedef struct {
    const PtxModule *module;
    const Elf *object;
    Map shared; // the functions of which the link keeps one copy, by name, each with a digest
} VariantCompile;

static const PtxModule *compiled_module(const UnitFile *ptx)
{
    const char *text = ptx ? file_text(compiled_ptx_path(ptx->path)) : NULL;
    return text ? ptx_parse(ptx->path, with_module_id(text, NEUTRAL_MODULE_ID)) : NULL;
}

static Elf object_of(const Unit *unit)
{
    Bytes content;
    return file_read(unit->object, &content) ? elf_read(content) : (Elf){0};
}

static const PtxItem *kernel_named(const VariantCompile *compile, const char *name)
{
    const PtxItem *item = ptx_find(compile->module, str_concat("function ", name));
    return item && item->is_kernel ? item : NULL;
}

// Since CUDA 13, the host function of a template kernel is local unless the code is relocatable. Each object
// then launches its own copy.
static void add_kernels(VariantCompile *compile)
{
    EACH (symbol, compile->object->symbols) {
        const PtxItem *kernel = kernel_named(compile, symbol->name);
        if (kernel && symbol->is_defined && symbol->is_global)
            map_put(&compile->shared, kernel->name, item_digest(compile->module, kernel));
    }
}

// A copy that its callers have all inlined does no harm.
static void add_device_functions(VariantCompile *compile)
{
    const PtxModule *module = compile->module;
    Map seen = {0};
    PtxItems reached = {0};
    EACH (item, module->items)
        if (item->is_kernel || (item->is_visible && !item->is_weak))
            items_reach(module, item, &seen, &reached);
    EACH (item, reached)
        if ((*item)->kind == ITEM_FUNCTION && (*item)->is_weak && !(*item)->is_kernel)
            map_put(&compile->shared, (*item)->name, item_digest(module, *item));
}

static StrList kernels_in_relocations(const VariantCompile *compile, Bytes table)
{
    const ElfSymbols symbols = compile->object->symbols;
    StrList kernels = {0};
    Elf64_Rela entry;
    for (size_t at = 0; binary_copy(table, at, &entry, sizeof entry); at += sizeof entry) {
        const size_t index = ELF64_R_SYM(entry.r_info);
        if (index < symbols.count && kernel_named(compile, symbols.items[index].name))
            list_add_unique(&kernels, symbols.items[index].name);
    }
    list_sort(&kernels);
    return kernels;
}

// The bytes of a host function differ with any optimisation flag, but the kernels that it launches do not.
static void add_launchers(VariantCompile *compile)
{
    const Elf *object = compile->object;
    Map weak = {0};
    EACH (symbol, object->symbols)
        if (symbol->is_defined && ELF64_ST_BIND(symbol->entry.st_info) == STB_WEAK)
            map_add(&weak, symbol->name);
    EACH (section, object->sections) {
        const char *name = str_after(section->name, ".rela.text.");
        if (!name || !map_get(&weak, name) || kernel_named(compile, name))
            continue;
        const StrList kernels = kernels_in_relocations(compile, section->content);
        if (kernels.count)
            map_put(&compile->shared, name, list_join(kernels, " "));
    }
}

static Map shared_functions(const Unit *unit, const Elf *object, const char *arch)
{
    VariantCompile compile = {compiled_module(files_find_arch(unit->ptx, arch)), object, {0}};
    if (!compile.module)
        return compile.shared;
    add_kernels(&compile);
    add_launchers(&compile);
    if (unit->relocatable)
        add_device_functions(&compile);
    return compile.shared;
}

static bool check_pair(const Unit *variant, const Unit *other)
{
    const Elf our_object = object_of(variant);
    const Elf their_object = object_of(other);
    EACH (ptx, variant->ptx) {
        const Map ours = shared_functions(variant, &our_object, ptx->arch);
        const Map theirs = shared_functions(other, &their_object, ptx->arch);
        for (size_t i = 0; i < ours.capacity; i++) {
            const char *name = ours.slots[i].key;
            const char *digest = name ? map_get(&theirs, name) : NULL;
            if (digest && !str_equal(digest, ours.slots[i].value))
                return fail("the variant \"%s\" of %s has other code for %s than another compile of that "
                            "file, and the linker would keep only one",
                            variant->variant, variant->source, demangle(name)) ||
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
