#include "inspect/verify/kernel_code.h"

#include "base/hash.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/declaration.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/token.h"
#include "run/step/usage.h"

#include <string.h>

// The driver's own functions that keep no state between launches.
#define HARMLESS_CALLS "vprintf __assertfail __assert_fail __cxa_pure_virtual"

static const PtxItem *definition_in(const UnitImage *image, const char *name)
{
    const PtxItem *function = ptx_find(image->module, str_concat("function ", name));
    const PtxItem *variable = map_get(&image->module->variables, name);
    if (function && function->kind == ITEM_FUNCTION)
        return function;
    return variable && !variables_of(variable).items[0].is_extern ? variable : NULL;
}

static bool is_undefined(const UnitImage *image, const PtxItem *item)
{
    if (item->kind == ITEM_VARIABLE)
        return variables_of(item).items[0].is_extern &&
               !str_equal(variables_of(item).items[0].space, "shared");
    return item->kind == ITEM_DECLARATION && !definition_in(image, item->name);
}

// One of the same target comes first.
static bool find_provider(UnitImages side, const UnitImage *user, const char *name, UnitImage **provider)
{
    *provider = NULL;
    EACH (image, side) {
        if (!*image || !(*image)->made.unit->relocatable || !(*image)->made.ptx)
            continue;
        if (!unit_image_read(*image))
            return false;
        const PtxItem *item = definition_in(*image, name);
        if (item && (item->is_visible || item->is_weak) &&
            (!*provider || str_equal((*image)->made.unit->target, user->made.unit->target)))
            *provider = *image;
    }
    return true;
}

static bool has_image(UnitImages images, const UnitImage *image)
{
    EACH (known, images)
        if (*known == image)
            return true;
    return false;
}

// A link needs all that a file names, whether or not the kernel reaches it.
static bool add_providers(UnitImages side, UnitImages *images)
{
    for (size_t i = 0; i < images->count && images->items[i]->made.unit->relocatable; i++) {
        const UnitImage *image = images->items[i];
        EACH (item, image->module->items) {
            UnitImage *provider = NULL;
            if (is_undefined(image, item) && !find_provider(side, image, item->name, &provider))
                return false;
            if (provider && !has_image(*images, provider))
                PUSH(images, provider);
        }
    }
    return true;
}

static void add_variables(KernelVariables *variables, const UnitImage *image, const PtxItem *item)
{
    if (item->kind != ITEM_VARIABLE || item->is_generated)
        return;
    const DeclaredList declared = variables_of(item);
    EACH (variable, declared) {
        if (variable->is_extern || !variable->size ||
            !str_among(str_or(variable->space, ""), "global const") ||
            variables_find(*variables, variable->name))
            continue;
        // ptxas drops what no code uses.
        EACH (symbol, image->elf.symbols)
            if (str_equal(symbol->name, variable->name) &&
                symbol->entry.st_shndx < image->elf.sections.count) {
                const Bytes section = image->elf.sections.items[symbol->entry.st_shndx].content;
                PUSH(variables, {variable->name, variable->size,
                                 binary_slice(section, symbol->entry.st_value, variable->size),
                                 item_digest(image->module, item)});
                break;
            }
    }
}

static const char *obstacle_in(const PtxItem *function)
{
    Bytes rest = function->text;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        const bool is_opcode = token_is_name(token) && memchr(token.data, '.', token.size);
        if (is_opcode && opcode_among(token, "tex tld4 txq suld sust sured suq"))
            return "it uses a texture or a surface, which a capture does not hold";
        if (is_opcode && opcode_among(token, "multimem"))
            return "it uses memory that several GPUs share";
        if (bytes_are(token, ".callprototype") || bytes_are(token, ".calltargets"))
            return "it calls through a function pointer or a virtual function, whose address is not the same "
                   "in a replay";
    }
    return NULL;
}

typedef struct {
    KernelCode *code;
    Map seen;
    StrList text_parts, canonical_parts;
} ReachWalk;

static void walk_from(ReachWalk *walk, const UnitImage *image, const PtxItem *start);

static void follow_undefined(ReachWalk *walk, const PtxItem *item)
{
    KernelCode *code = walk->code;
    if (!map_add(&walk->seen, item->name) || str_among(item->name, HARMLESS_CALLS))
        return;
    EACH (image, code->images) {
        const PtxItem *definition = definition_in(*image, item->name);
        if (definition && (definition->is_visible || definition->is_weak)) {
            walk_from(walk, *image, definition);
            return;
        }
    }
    code->why_not =
        str_format("it uses %s, whose code or state a capture does not hold", demangle(item->name));
}

static void walk_from(ReachWalk *walk, const UnitImage *image, const PtxItem *start)
{
    KernelCode *code = walk->code;
    PtxItems reached = {0};
    items_reach(image->module, start, &(Map){0}, &reached);
    EACH (each, reached) {
        const PtxItem *item = *each;
        if (is_undefined(image, item)) {
            follow_undefined(walk, item);
            continue;
        }
        PUSH(&code->reached, item);
        ADD(&walk->text_parts, hash_bytes(item->text));
        add_variables(&code->variables, image, item);
        if (!item->is_generated)
            ADD(&walk->canonical_parts, item_digest(image->module, item));
        if (item->kind == ITEM_FUNCTION)
            code->why_not = str_or(code->why_not, obstacle_in(item));
    }
}

static StrList parameter_kinds(const PtxItem *kernel)
{
    StrList kinds = {0};
    const DeclaredList parameters = parameters_of(kernel);
    const char *start = kernel->text.data;
    EACH (parameter, parameters) {
        const char *end = str_or(strstr(start, parameter->name), start);
        const Bytes words = {start, (size_t)(end - start)};
        const char *kind = "";
        if (bytes_contain(words, ".f32") || bytes_contain(words, ".f64"))
            kind = "f";
        else if (bytes_contain(words, ".u") || bytes_contain(words, ".s"))
            kind = "i";
        ADD(&kinds, str_format("%zu%s", parameter->size, kind));
        start = end;
    }
    return kinds;
}

bool kernel_code_read(UnitImages side, UnitImage *image, const char *symbol, KernelCode *code)
{
    *code = (KernelCode){.symbol = symbol};
    PUSH(&code->images, image);
    if (!unit_image_read(image))
        return false;
    code->usage = usage_find(&image->usage, symbol);
    code->text = code->canonical = code->usage->code;
    const PtxItem *kernel = image->module ? definition_in(image, symbol) : NULL;
    if (!kernel) {
        code->why_not = "it has no PTX, as under device LTO";
        return true;
    }
    ReachWalk walk = {.code = code};
    if (!add_providers(side, &code->images))
        return false;
    walk_from(&walk, image, kernel);
    code->canonical = hash_list(walk.canonical_parts);
    code->text = hash_list(walk.text_parts);
    code->parameters = parameter_kinds(kernel);
    return true;
}

KernelVariables kernel_module_variables(const KernelCode *code)
{
    KernelVariables variables = {0};
    EACH (image, code->images)
        for (size_t i = 0; (*image)->module && i < (*image)->module->items.count; i++)
            add_variables(&variables, *image, &(*image)->module->items.items[i]);
    return variables;
}

const KernelVariable *variables_find(KernelVariables variables, const char *name)
{
    EACH (variable, variables)
        if (str_equal(variable->name, name))
            return variable;
    return NULL;
}

bool variable_has_initial_value(const KernelVariable *variable, Bytes value)
{
    if (variable->initial.size || !value.size)
        return bytes_equal(variable->initial, value);
    return value.size == variable->size && !value.data[0] &&
           memcmp(value.data, value.data + 1, value.size - 1) == 0;
}

bool parameters_agree(StrList a, StrList b)
{
    for (size_t i = 0; a.count == b.count && i < a.count; i++) {
        const size_t digits = strspn(a.items[i], "0123456789");
        const char *own = a.items[i] + digits;
        const char *theirs = str_after(b.items[i], str_copy(a.items[i], digits));
        if (!theirs || strspn(theirs, "0123456789") || (*own && *theirs && *own != *theirs))
            return false;
    }
    return a.count == b.count;
}
