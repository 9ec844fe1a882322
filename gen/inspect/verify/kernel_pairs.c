#include "inspect/verify/kernel_pairs.h"

#include "base/file.h"
#include "edits/guard/store.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/kernel_name.h"

typedef struct {
    const ImageScope *scope;
    PairQuery query;
    UnitImages sides[VERSION_COUNT];
    NameMatch best_match;
    PairSearch *search;
} Pairer;

static bool is_same_file(const Pairer *pairer, size_t index)
{
    const UnitImage *other = pairer->sides[VERSION_OTHER].items[index];
    return other && str_equal(other->made.cubin, pairer->sides[VERSION_YOURS].items[index]->made.cubin);
}

static bool may_differ(const Pairer *pairer, size_t index)
{
    const UnitImages yours = pairer->sides[VERSION_YOURS];
    for (size_t i = 0; i < yours.count; i++) {
        const bool is_linked_with =
            yours.items[index]->made.unit->relocatable && yours.items[i]->made.unit->relocatable;
        if ((i == index || is_linked_with) && !is_same_file(pairer, i))
            return true;
    }
    return false;
}

static const char *why_absent(const Pairer *pairer, StrList others, StrList own, const char *symbol)
{
    const char *title = side_title(pairer->query.side);
    EACH (other, others)
        if (!list_has(own, *other) && str_equal(plain_name(*other), plain_name(symbol)))
            return str_format("its parameters differ: in %s it is %s", title, demangle(*other));
    return str_format("%s has no such kernel", title);
}

static const char *why_unlike(const Pairer *pairer, const KernelPair *pair)
{
    const KernelCode *other = &pair->code[VERSION_OTHER];
    const KernelCode *yours = &pair->code[VERSION_YOURS];
    const char *title = side_title(pairer->query.side);
    if (yours->why_not || other->why_not)
        return str_or(yours->why_not, other->why_not);
    if (!parameters_agree(yours->parameters, other->parameters))
        return str_format("its parameters differ from those in %s", title);
    EACH (variable, yours->variables) {
        const KernelVariable *theirs = variables_find(other->variables, variable->name);
        if (theirs && theirs->size != variable->size)
            return str_format("its variable %s has another size in %s", demangle(variable->name), title);
    }
    return NULL;
}

static StrList ptxas_flags(const KernelCode *code)
{
    const PtxasCall *call = code->images.items[0]->made.ptxas;
    return call ? call->command : (StrList){0};
}

static bool is_changed(const Pairer *pairer, const KernelPair *pair)
{
    const KernelCode *other = &pair->code[VERSION_OTHER];
    const KernelCode *yours = &pair->code[VERSION_YOURS];
    // An edit counts even if ptxas makes the same of it.
    if (pairer->query.side.kind != SIDE_REVISION || !other->symbol)
        return !str_equal(yours->text, other->text);
    const bool has_same_code = str_equal(yours->usage->code, other->usage->code) &&
                               yours->usage->figures[USAGE_SHARED] == other->usage->figures[USAGE_SHARED];
    // The code of an unchanged kernel moves with the places of its file's variables.
    if (str_equal(yours->canonical, other->canonical))
        return !has_same_code && !list_equal(ptxas_flags(yours), ptxas_flags(other));
    return !has_same_code || yours->reached.count > 1 ||
           !parameters_agree(yours->parameters, other->parameters);
}

static bool codes_equal(const KernelCode *a, const KernelCode *b)
{
    return str_equal(a->text, b->text) && (!a->symbol || str_equal(a->usage->code, b->usage->code));
}

static void add_pair(PairSearch *search, const KernelPair *pair)
{
    EACH (known, search->pairs)
        if (str_equal(known->symbol, pair->symbol) &&
            codes_equal(&known->code[VERSION_YOURS], &pair->code[VERSION_YOURS]) &&
            codes_equal(&known->code[VERSION_OTHER], &pair->code[VERSION_OTHER]))
            return;
    PUSH(&search->pairs, *pair);
}

static bool add_image(const Pairer *pairer, size_t index)
{
    const PairQuery query = pairer->query;
    UnitImage *yours = pairer->sides[VERSION_YOURS].items[index];
    UnitImage *other = pairer->sides[VERSION_OTHER].items[index];
    const StrList symbols = unit_image_kernels(yours);
    const StrList other_symbols = other ? unit_image_kernels(other) : (StrList){0};
    EACH (symbol, symbols) {
        if (query.name && (!pairer->best_match || name_match(*symbol, query.name) != pairer->best_match))
            continue;
        KernelPair pair = {*symbol, *pairer->scope, .unit = yours->made.unit};
        if (!kernel_code_read(pairer->sides[VERSION_YOURS], yours, *symbol, &pair.code[VERSION_YOURS]))
            return false;
        if (!list_has(other_symbols, *symbol))
            pair.why_not = why_absent(pairer, other_symbols, symbols, *symbol);
        else if (!kernel_code_read(pairer->sides[VERSION_OTHER], other, *symbol, &pair.code[VERSION_OTHER]))
            return false;
        else
            pair.why_not = why_unlike(pairer, &pair);
        pair.is_changed = is_changed(pairer, &pair);
        if (query.choice == CHOOSE_CHANGED && !pair.is_changed)
            continue;
        if (yours->made.ptxas && query.choice != CHOOSE_ANY_ALONE &&
            !kernel_pins_read(&pairer->scope->workspace->folder.layout, pair.unit, yours->made.ptxas->ptx,
                              *symbol, &pair.pins))
            return false;
        add_pair(pairer->search, &pair);
    }
    return true;
}

static bool is_touched(const Pairer *pairer, const UnitFile *ptx)
{
    return file_exists(ptx->path) && !store_is_pristine(&pairer->scope->workspace->folder.layout, ptx->path);
}

static void name_unfit(const Pairer *pairer, Units unfit)
{
    const bool needs_edit =
        pairer->query.side.kind != SIDE_REVISION && pairer->query.choice == CHOOSE_CHANGED;
    EACH (unit, unfit)
        EACH (ptx, unit->ptx)
            if (!needs_edit || is_touched(pairer, ptx))
                list_add_unique(&pairer->search->unfit, unit_label(unit));
}

// That is no failure, since no one GPU could check the pins of all architectures.
static void note_other_archs(const Pairer *pairer, const SideCubin *cubin)
{
    EACH (ptx, cubin->unit->ptx)
        if (cubin->ptxas && !str_equal(ptx->path, cubin->ptxas->ptx) && is_touched(pairer, ptx))
            note("the edits of %s %s are not checked, since this GPU runs its %s code",
                 unit_label(cubin->unit), ptx->arch, cubin->arch);
}

bool kernel_pairs_find(const ImageScope *scope, PairQuery query, PairSearch *search)
{
    Pairer pairer = {scope, query, .search = search};
    UnitImages *yours = &pairer.sides[VERSION_YOURS];
    Units unfit = {0};
    if (!images_present(scope, yours, &unfit))
        return false;
    name_unfit(&pairer, unfit);
    if (query.choice == CHOOSE_ANY_ALONE)
        pairer.sides[VERSION_OTHER] = *yours;
    else if (!images_other(scope, query.side, *yours, &pairer.sides[VERSION_OTHER]))
        return false;
    EACH (image, *yours) {
        PUSH(&search->present, *image);
        if (query.choice != CHOOSE_ANY_ALONE)
            note_other_archs(&pairer, &(*image)->made);
        if (query.name)
            list_extend(&search->known, unit_image_kernels(*image));
    }
    if (query.name)
        pairer.best_match = names_match(search->known, query.name);
    for (size_t i = 0; i < yours->count; i++)
        if ((query.choice != CHOOSE_CHANGED || may_differ(&pairer, i)) && !add_image(&pairer, i))
            return false;
    return true;
}
