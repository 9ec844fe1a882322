#include "inspect/diff/kernels.h"

#include "base/arena.h"
#include "base/hash.h"
#include "formats/binary/demangle.h"

#include <string.h>

typedef VEC(KernelFunction) Definitions;

typedef struct {
    const Map *definitions; // by architecture and symbol, those in relocatable code
    SideKernel *kernel;
    Map positions; // by a piece's address
    Buffer code, data;
} PieceWalk;

typedef struct {
    size_t position, stack;
} Visit;

static const char *definition_key(const CodeImage *image, const ImagePiece *piece)
{
    return str_format("%s %s", image->arch, piece->symbol);
}

static void add_definitions(const CodeImage *image, ImagePieces pieces, Map *definitions)
{
    EACH (piece, pieces) {
        if (!(*piece)->is_global)
            continue;
        const char *key = definition_key(image, *piece);
        if (!map_get(definitions, key))
            map_put(definitions, key, NEW(Definitions));
        Definitions *known = map_get(definitions, key);
        PUSH(known, {image, *piece});
    }
}

// Which of several a link would take is not known here, but for one of the kernel's own target.
static Definitions definitions_for(const PieceWalk *walk, const CodeImage *image, ImagePiece *piece)
{
    const char *target = walk->kernel->image->target;
    const Definitions *all = piece->digest ? NULL : map_get(walk->definitions, definition_key(image, piece));
    Definitions found = {0};
    if (!all) {
        PUSH(&found, {image, piece});
        return found;
    }
    EACH (definition, *all)
        if (!found.count && target && str_equal(definition->image->target, target))
            PUSH(&found, *definition);
    return found.count ? found : *all;
}

static void add_figures(SideKernel *kernel, const CodeImage *image, ImagePiece *function)
{
    const size_t *own = function->usage->figures;
    PUSH(&kernel->functions, {image, function});
    kernel->spills_unknown |= function->spills_unknown;
    kernel->reads_by_index |= function->reads_by_index;
    kernel->figures[USAGE_SPILL_STORES] += own[USAGE_SPILL_STORES];
    kernel->figures[USAGE_SPILL_LOADS] += own[USAGE_SPILL_LOADS];
    if (kernel->image->is_relocatable && own[USAGE_REGISTERS] > kernel->figures[USAGE_REGISTERS])
        kernel->figures[USAGE_REGISTERS] = own[USAGE_REGISTERS];
}

static const Visit *visit(PieceWalk *walk, const CodeImage *image, ImagePiece *piece)
{
    const char *key = str_format("%p", (void *)piece);
    Visit *own = map_get(&walk->positions, key);
    if (own)
        return own;
    own = NEW(Visit);
    own->position = walk->positions.count;
    map_put(&walk->positions, key, own);
    const bool is_data = piece->digest && !piece->usage;
    Buffer *text = is_data ? &walk->data : &walk->code;
    buffer_format(text, "{%s",
                  str_or(piece->digest, piece->is_named ? symbol_without_module(piece->symbol) : ""));
    if (piece->usage)
        add_figures(walk->kernel, image, piece);
    size_t deepest = 0;
    EACH (used, piece->uses) {
        const Definitions definitions = definitions_for(walk, image, *used);
        EACH (definition, definitions) {
            const Visit *next = visit(walk, definition->image, definition->piece);
            buffer_format(text, " %zu", next->position);
            if (next->stack > deepest)
                deepest = next->stack;
        }
    }
    buffer_add_char(text, '}');
    own->stack = deepest + (piece->usage ? piece->usage->figures[USAGE_STACK] : 0);
    return own;
}

static SideKernel kernel_of(const CodeImage *image, ImagePiece *piece, const Map *definitions)
{
    SideKernel kernel = {image, piece->symbol, demangle(symbol_without_module(piece->symbol)),
                         .is_variable = !piece->usage};
    kernel.name = str_replace(kernel.name, "_INTERNAL::", "");
    if (piece->usage)
        memcpy(kernel.figures, piece->usage->figures, sizeof kernel.figures);
    kernel.figures[USAGE_SPILL_STORES] = kernel.figures[USAGE_SPILL_LOADS] = 0;
    PieceWalk walk = {definitions, .kernel = &kernel};
    const size_t stack = visit(&walk, image, piece)->stack;
    // A link has already added up the frames.
    if (image->is_relocatable)
        kernel.figures[USAGE_STACK] = stack;
    kernel.code = hash_bytes(buffer_bytes(&walk.code));
    kernel.data = hash_bytes(buffer_bytes(&walk.data));
    return kernel;
}

static bool is_device_runtimes(const char *symbol)
{
    return strstr(symbol, "libcudadevrt") || strstr(symbol, "cuda_device_runtime");
}

SideKernels kernels_of(CodeImages images)
{
    Map definitions = {0};
    EACH (image, images) {
        if (!(*image)->is_relocatable)
            continue;
        add_definitions(*image, (*image)->functions, &definitions);
        add_definitions(*image, (*image)->variables, &definitions);
    }
    SideKernels kernels = {0};
    EACH (image, images) {
        EACH (function, (*image)->functions)
            if ((*function)->usage && (*function)->usage->is_kernel &&
                !is_device_runtimes((*function)->symbol))
                PUSH(&kernels, kernel_of(*image, *function, &definitions));
        EACH (variable, (*image)->variables)
            if ((*variable)->is_named)
                PUSH(&kernels, kernel_of(*image, *variable, &definitions));
    }
    return kernels;
}

const char *function_digest(Bytes cubin, const char *symbol)
{
    CodeImage image = {.arch = cubin_arch(cubin), .content = cubin};
    image_read(&image, MADE_BY_PTXAS);
    EACH (function, image.functions) {
        if (!str_equal((*function)->symbol, symbol))
            continue;
        const SideKernel kernel = kernel_of(&image, *function, &(Map){0});
        return str_concat(kernel.code, kernel.data);
    }
    return NULL;
}
