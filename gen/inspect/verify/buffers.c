#include "inspect/verify/buffers.h"

#include "base/arena.h"
#include "formats/binary/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Of a chain of pointers, a label shows only the start and the last link.
enum { LONGEST_CHAIN = 3 };

// A place that a parameter or a variable leads to.
typedef struct {
    BufferView view;
    const char *root; // the label of that parameter or variable
    AddressOrigin origin;
    const char *declared; // the C++ type of what lies there, or NULL
    size_t depth;
    int tensor_type;
    bool is_stored;
} Pointee;

typedef VEC(Pointee) Pointees;

bool named_types_parse(StrList arguments, NamedTypes *types)
{
    EACH (argument, arguments) {
        const char *equals = strrchr(*argument, '=');
        const char *name = equals ? equals + 1 : *argument;
        NamedType named = {.type = element_named(name)};
        if (equals)
            named.buffer = str_copy(*argument, (size_t)(equals - *argument));
        if (equals && strspn(named.buffer, "0123456789"))
            named.buffer = str_concat("param_", named.buffer);
        if (named.type == ELEMENT_UNKNOWN) {
            StrList names = {0};
            for (ElementType type = ELEMENT_UNKNOWN + 1; type < ELEMENT_COUNT; type++)
                ADD(&names, element_name(type));
            return fail("--type does not know \"%s\"", name) || hint("it takes %s", list_join(names, ", "));
        }
        PUSH(types, named);
    }
    return true;
}

StrList signature_types(const char *symbol)
{
    const char *signature = demangle(symbol);
    StrList reversed = {0};
    StrList types = {0};
    if (!str_ends(signature, ")"))
        return types;
    const char *end = signature + strlen(signature) - 1;
    int depth = 0;
    for (const char *c = end - 1; c >= signature && depth >= 0; c--) {
        depth += !!strchr(")>]}", *c) - !!strchr("(<[{", *c);
        if (depth < 0 || (*c == ',' && !depth)) {
            ADD(&reversed, str_trim(str_copy(c + 1, (size_t)(end - c - 1))));
            end = c;
        }
    }
    for (size_t i = reversed.count; i; i--)
        ADD(&types, reversed.items[i - 1]);
    return types;
}

// From "float const* const*": "float*". NULL if it is no pointer.
static const char *pointed_type(const char *type)
{
    if (!type)
        return NULL;
    const StrList qualifiers = LIST(" const", " volatile", " restrict");
    EACH (qualifier, qualifiers)
        type = str_replace(type, *qualifier, "");
    return str_ends(type, "*") ? str_copy(type, strlen(type) - 1) : NULL;
}

// Programs move any data as these.
static bool is_carrier(const char *declared)
{
    return str_among(declared, "char int2 int4 uint2 uint4") || str_equal(declared, "unsigned char");
}

static ElementType type_of(const Pointee *target, const KernelStores *stores)
{
    const StoredType own = stores_through(stores, target->origin).stored;
    const char *declared = str_or(target->declared, "");
    const ElementType in_source = str_ends(declared, "*") ? ELEMENT_U64 : element_named(declared);
    if (own.computed != ELEMENT_UNKNOWN &&
        (in_source == ELEMENT_UNKNOWN || is_carrier(declared) || element_is_float(in_source)))
        return own.computed;
    if (in_source != ELEMENT_UNKNOWN)
        return in_source;
    if (own.exists)
        return own.declared;
    if (target->tensor_type != NO_TENSOR_TYPE && stores->has_tensor_store)
        return element_of_tensor_map(target->tensor_type);
    return stores->all.computed != ELEMENT_UNKNOWN ? stores->all.computed : stores->all.declared;
}

// Read as floats, indices and counts would be so small that any tolerance covers them.
static bool keeps_type(const Pointee *target, StoredType stored, ElementType own, ElementType general)
{
    const char *declared = str_or(target->declared, "");
    const bool is_declared =
        str_ends(declared, "*") || (element_named(declared) == own && !is_carrier(declared));
    return element_is_float(general) && !element_is_float(own) && element_size(own) >= sizeof(uint32_t) &&
           (is_declared || stored.has_integers);
}

static void choose_type(Pointee *target, const KernelStores *stores, NamedTypes named)
{
    BufferView *view = &target->view;
    const MemoryUse use = stores_through(stores, target->origin);
    const ElementType own = type_of(target, stores);
    const NamedType *chosen = NULL;
    EACH (choice, named)
        if (!choice->buffer && !keeps_type(target, use.stored, own, choice->type))
            chosen = choice;
    EACH (choice, named)
        if (str_equal(choice->buffer, view->label) || str_equal(choice->buffer, target->root))
            chosen = choice;
    view->type = chosen ? chosen->type : own;
    view->is_named = chosen;
    if (view->origin % element_size(view->type))
        view->type = ELEMENT_UNKNOWN;
    target->is_stored = use.stored.exists;

    view->is_output = use.stored.exists && !use.is_loaded && !target->depth;
}

static Pointee variable_target(const char *symbol, size_t region)
{
    const char *label = demangle(symbol);
    return (Pointee){
        {label, region, .is_output = false}, label, {.variable = symbol}, .tensor_type = NO_TENSOR_TYPE};
}

BufferView variable_buffer(const char *symbol, size_t size, const KernelStores *stores, NamedTypes named)
{
    Pointee target = variable_target(symbol, 0);
    choose_type(&target, stores, named);
    target.view.end = size;
    return target.view;
}

static Pointee parameter_target(const Capture *capture, StrList types, const CapturePointer *pointer)
{
    Pointee target = {.root = str_format("param_%" PRIu32, pointer->holder),
                      .origin = {.parameter = pointer->holder, .offset = pointer->holder_offset}};
    if (capture->parameters.items[pointer->holder].size > sizeof(uint64_t))
        target.root = str_format("%s+%" PRIu64, target.root, pointer->holder_offset);
    if (types.count && types.count == capture->parameters.count)
        target.declared = pointed_type(types.items[pointer->holder]);
    target.view.label = target.root;
    return target;
}

// `holder` is the buffer in which the pointer lies.
static Pointee held_target(const Pointee *holder, const CapturePointer *pointer)
{
    Pointee target = {
        .root = holder->root, holder->origin, pointed_type(holder->declared), holder->depth + 1};
    const int64_t index =
        ((int64_t)pointer->holder_offset - (int64_t)holder->view.origin) / (int64_t)sizeof(uint64_t);
    const char *start = holder->depth < LONGEST_CHAIN ? holder->view.label : str_concat(holder->root, "…");
    target.view.label = str_format("%s[%" PRId64 "]", start, index);
    target.origin.is_indirect = true;
    return target;
}

// The nearest before the offset, or else the first.
static const Pointee *target_around(Pointees targets, uint64_t offset)
{
    const Pointee *best = targets.items;
    EACH (target, targets)
        if (target->view.origin <= offset &&
            (best->view.origin > offset || target->view.origin > best->view.origin))
            best = target;
    return best;
}

// Words that only look like pointers, such as stale ones in a pool's free space, should not cut a buffer.
static bool is_worth_naming(const Pointee *target, Pointees neighbours)
{
    return !neighbours.count || !target->depth || neighbours.items[0].depth || target->declared ||
           target->is_stored;
}

static void add_target(Pointees *targets, Pointee target)
{
    EACH (known, *targets) {
        if (known->view.origin != target.view.origin)
            continue;
        // One that works in place has two names.
        const bool is_output = known->view.is_output && target.view.is_output;
        if (known->origin.variable && !known->depth)
            target.view.label = known->view.label;
        if (target.view.is_named > known->view.is_named ||
            (target.view.is_named == known->view.is_named && target.is_stored && !known->is_stored))
            *known = target;
        known->view.is_output = is_output;
        return;
    }
    if (is_worth_naming(&target, *targets))
        PUSH(targets, target);
}

static int by_origin(const void *a, const void *b)
{
    const size_t first = ((const Pointee *)a)->view.origin;
    const size_t second = ((const Pointee *)b)->view.origin;
    return (first > second) - (first < second);
}

static void add_views(BufferViews *views, Pointees targets, size_t region, size_t size)
{
    if (!targets.count)
        PUSH(&targets, {.view = {"memory that nothing points to", region, .is_output = false}});
    qsort(targets.items, targets.count, sizeof *targets.items, by_origin);
    EACH (target, targets) {
        BufferView view = target->view;
        view.begin = target == targets.items ? 0 : view.origin;
        view.end = target == &LAST(targets) ? size : target[1].view.origin;
        if (view.begin < view.end)
            PUSH(views, view);
    }
}

BufferViews buffers_of(const Capture *capture, const KernelStores *stores, NamedTypes named)
{
    const StrList types = signature_types(capture->symbol);
    Pointees *by_region = arena_alloc(capture->regions.count * sizeof *by_region);
    for (size_t i = 0; i < capture->variables.count; i++) {
        Pointee target = variable_target(capture->variables.items[i], i);
        choose_type(&target, stores, named);
        PUSH(&by_region[i], target);
    }
    EACH (pointer, capture->pointers) {
        const bool is_parameter = pointer->holder_kind == HELD_BY_PARAMETER;
        if (!is_parameter && !by_region[pointer->holder].count)
            continue;
        Pointee target =
            is_parameter
                ? parameter_target(capture, types, pointer)
                : held_target(target_around(by_region[pointer->holder], pointer->holder_offset), pointer);
        target.view.region = pointer->region;
        target.view.origin = pointer->offset;
        target.tensor_type = pointer->tensor_type;
        choose_type(&target, stores, named);
        add_target(&by_region[pointer->region], target);
    }
    BufferViews views = {0};
    for (size_t i = 0; i < capture->regions.count; i++)
        add_views(&views, by_region[i], i, capture->regions.items[i].size);
    return views;
}
