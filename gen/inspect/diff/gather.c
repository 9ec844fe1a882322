#include "inspect/diff/gather.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "edits/guard/assemble.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/kernel_name.h"
#include "inspect/diff/binary.h"
#include "inspect/diff/previous.h"

#include <string.h>

typedef enum { OPERAND_PRESENT, OPERAND_PREVIOUS, OPERAND_SIDE, OPERAND_BINARY } OperandKind;

typedef struct {
    OperandKind kind;
    const char *name;
    SideCubins cubins;
} DiffOperand;

typedef struct {
    const Query *query;
    DiffOperand operands[2];
    SideCubins present;
    bool has_binary, has_many_folders;
    StrList targets;
    Map images; // by path
} Gatherer;

// A file goes before a revision of its name, unless it is text, such as a script called "release".
static DiffOperand operand_named(const char *name)
{
    Bytes content = {0};
    const bool is_file = side_named(name).kind == SIDE_REVISION && file_info(name).is_regular;
    const bool is_binary =
        is_file && (strpbrk(name, "./") || !file_read(name, &content) || strlen(content.data) < content.size);
    return (DiffOperand){is_binary ? OPERAND_BINARY : OPERAND_SIDE, .name = name};
}

static void note_lack_of_code(const Unit *unit, const char *arch)
{
    if (!unit->source || unit->cubins.count || arch)
        return;
    if (!unit->frozen)
        note("%s is left out: it is built only to PTX", unit_label(unit));
    else if (!unit->relocatable)
        note("%s is left out: %s", unit_label(unit), unit->frozen);
}

static bool add_side(const SideScope *scope, SideCubins present, DiffOperand *operand)
{
    SideCubins cubins = {0};
    if (operand->kind == OPERAND_PRESENT)
        cubins = present;
    if (operand->kind == OPERAND_SIDE && !side_other(scope, side_named(operand->name), present, &cubins))
        return false;
    EACH (cubin, cubins)
        PUSH(&operand->cubins, *cubin);
    return true;
}

static bool is_part_of(const Workspace *workspace, const Unit *unit, const char *target)
{
    EACH (link, workspace->units)
        if (str_equal(link->target, target) && list_has(link->dlink.members, unit->target))
            return true;
    return !target || str_equal(unit->target, target);
}

static bool gather_folder(Gatherer *gatherer, const char *wrapper)
{
    Query query = *gatherer->query;
    query.wrapper = wrapper;
    query.is_quiet = true;
    Workspace *workspace = NEW(Workspace);
    FOLDER_VISIT(visit, ".");
    if (!visit.is_inside || !workspace_open(&query, true, workspace))
        return false;
    SideScope scope = {workspace, .arch = query.arch, .wants_removed = !query.target,
                       .wants_links = gatherer->has_binary};
    EACH (unit, workspace->units) {
        ADD(&gatherer->targets, unit->target);
        if (!is_part_of(workspace, unit, query.target))
            continue;
        note_lack_of_code(unit, query.arch);
        PUSH(&scope.units, *unit);
    }
    SideCubins present = {0};
    if (!side_present(&scope, &present) || !add_side(&scope, present, &gatherer->operands[0]) ||
        !add_side(&scope, present, &gatherer->operands[1]))
        return false;
    EACH (cubin, present)
        PUSH(&gatherer->present, *cubin);
    return true;
}

static bool gather_build(Gatherer *gatherer)
{
    const Query *query = gatherer->query;
    const StrList folders = workspace_wrapper_folders(query);
    gatherer->has_many_folders = folders.count > 1;
    EACH (folder, folders)
        if (!gather_folder(gatherer, *folder))
            return false;
    if (!folders.count && !gather_folder(gatherer, NULL))
        return false;
    if (query->target && !list_has(gatherer->targets, query->target))
        return fail("there is no target \"%s\" with CUDA sources", query->target) ||
               hint_nearest(list_unique(gatherer->targets), query->target);
    DiffOperand *older = &gatherer->operands[0];
    if (!gatherer->present.count && !older->cubins.count)
        return fail("the build makes no machine code%s%s", query->arch ? " for " : "",
                    str_or(query->arch, "")) ||
               hint("build it for a real architecture, such as \"90\"");
    return older->kind != OPERAND_PREVIOUS || previous_cubins(gatherer->present, query->arch, &older->cubins);
}

// The cubins of older toolkits do not mark their spills.
static void ask_ptxas_for_spills(const SideCubin *cubin, const CodeImage *image)
{
    CubinUsage usage = {0};
    bool is_unknown = false;
    EACH (function, image->functions) {
        is_unknown = is_unknown || (*function)->spills_unknown;
        PUSH(&usage.functions, {.name = (*function)->symbol});
    }
    if (!is_unknown || !cubin->ptx)
        return;
    StrList command = list_copy(cubin->ptxas->command);
    ADD(&command, "-v");
    const Assembled assembled = assemble_text(command, str_or(file_text(cubin->ptx), ""));
    cubin_add_spills(&usage, assembled.messages);
    for (size_t i = 0; assembled.cubin.size && i < image->functions.count; i++) {
        ImagePiece *function = image->functions.items[i];
        if (!function->usage)
            continue;
        function->spills_unknown = false;
        function->usage->figures[USAGE_SPILL_STORES] = usage.functions.items[i].figures[USAGE_SPILL_STORES];
        function->usage->figures[USAGE_SPILL_LOADS] = usage.functions.items[i].figures[USAGE_SPILL_LOADS];
    }
}

bool image_of_cubin(const SideCubin *cubin, CodeImage **image)
{
    const Unit *unit = cubin->unit;
    *image = NEW(CodeImage);
    **image = (CodeImage){unit->target, unit->source ? unit_label(unit) : "(device link)", cubin->arch,
                          .origin = cubin};
    if (!file_load(cubin->cubin, &(*image)->content))
        return false;
    image_read(*image, unit->source ? MADE_BY_PTXAS : MADE_BY_NVLINK);
    ask_ptxas_for_spills(cubin, *image);
    return true;
}

// The checkout's folder for a cubin, which may be a revision's.
static const char *folder_of(const Gatherer *gatherer, const SideCubin *cubin)
{
    const char *found = "";
    EACH (own, gatherer->present)
        if (str_ends(cubin->root, own->root) && strlen(own->root) > strlen(found))
            found = own->root;
    return path_relative(*found ? found : cubin->root, path_cwd());
}

// A binary has its relocatable code only as linked.
static bool is_superseded(const Gatherer *gatherer, SideCubins cubins, const SideCubin *cubin)
{
    if (gatherer->has_binary && cubin->unit->source && cubin->unit->relocatable)
        EACH (other, cubins)
            if (!other->unit->source)
                return true;
    return false;
}

static bool images_of(Gatherer *gatherer, const DiffOperand *operand, CodeImages *images)
{
    if (operand->kind == OPERAND_BINARY)
        return binary_images(operand->name, gatherer->query->arch, images);
    EACH (cubin, operand->cubins) {
        CodeImage *image = map_get(&gatherer->images, cubin->cubin);
        if (is_superseded(gatherer, operand->cubins, cubin))
            continue;
        if (!image) {
            if (!image_of_cubin(cubin, &image))
                return false;
            if (*image->source == '/')
                image->source = path_local(path_cwd(), image->source);
            if (gatherer->has_many_folders)
                image->target = path_join(folder_of(gatherer, cubin), image->target);
            map_put(&gatherer->images, cubin->cubin, image);
        }
        PUSH(images, image);
    }
    return true;
}

static bool keep_named(const char *wanted, KernelDiffs *diffs)
{
    StrList symbols = {0};
    EACH (diff, *diffs)
        ADD(&symbols, diff_kernel(diff)->symbol);
    const NameMatch best = names_match(symbols, wanted);
    KernelDiffs kept = {0};
    StrList names = {0};
    EACH (diff, *diffs) {
        list_add_unique(&names, best == MATCH_NONE ? plain_name(diff_kernel(diff)->symbol) : "");
        if (best != MATCH_NONE && name_match(diff_kernel(diff)->symbol, wanted) == best)
            PUSH(&kept, *diff);
    }
    *diffs = kept;
    return kept.count || fail("neither side has a kernel called \"%s\"", wanted) ||
           hint_nearest(names, wanted);
}

static const char *title_of(const DiffOperand *operand)
{
    const char *const titles[] = {[OPERAND_PRESENT] = "now",
                                  [OPERAND_PREVIOUS] = "the previous build",
                                  [OPERAND_SIDE] = side_title(side_named(str_or(operand->name, ""))),
                                  [OPERAND_BINARY] = operand->name};
    return titles[operand->kind];
}

// "old.o" is no revision that anybody means.
static bool check_exists(const DiffOperand *operand)
{
    const char *name = str_or(operand->name, "");
    const bool looks_like_file = str_among(path_extension(name), ".o .a .so .cubin .fatbin") ||
                                 str_starts(name, "/") || str_starts(name, "./") || str_starts(name, "../");
    if (operand->kind == OPERAND_SIDE && looks_like_file)
        return fail(file_exists(name) ? "%s is no file" : "there is no file %s", name);
    return true;
}

bool diff_gather(const Query *query, StrList operands, BuildDiff *diff)
{
    Gatherer gatherer = {query, .operands = {{.kind = OPERAND_PREVIOUS}, {.kind = OPERAND_PRESENT}}};
    for (size_t i = 0; i < operands.count; i++)
        gatherer.operands[i] = operand_named(operands.items[i]);
    const DiffOperand *older = &gatherer.operands[0];
    const DiffOperand *newer = &gatherer.operands[1];
    const bool needs_build = older->kind != OPERAND_BINARY || newer->kind != OPERAND_BINARY;
    gatherer.has_binary = older->kind == OPERAND_BINARY || newer->kind == OPERAND_BINARY;
    if (!check_exists(older) || !check_exists(newer))
        return false;
    if (needs_build && !gather_build(&gatherer)) {
        const DiffOperand *side = older->kind == OPERAND_SIDE ? older : newer;
        return operands.count == 2 && gatherer.has_binary && hint("there is no file %s either", side->name);
    }
    CodeImages before = {0};
    CodeImages after = {0};
    if (!images_of(&gatherer, older, &before) || !images_of(&gatherer, newer, &after))
        return false;
    *diff =
        (BuildDiff){title_of(older), title_of(newer), kernels_diff(kernels_of(before), kernels_of(after))};
    return !query->kernel || keep_named(query->kernel, &diff->kernels);
}
