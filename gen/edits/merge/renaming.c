#include "edits/merge/renaming.h"

#include "formats/ptx/symbols.h"

#include <string.h>
#include <sys/param.h>

static const char *lost_name(const PtxSymbol *symbol)
{
    return str_concat(symbol->name, "_before");
}

// Whether the name would hide one that `target` needs, or be declared twice.
static bool collides(const Listing *target, const PtxSymbol *symbol)
{
    if (symbol->kind == SYMBOL_RANGE)
        return map_get(&target->ranges, symbol->name);
    if (!symbol->depth && map_get(&target->outside, symbol->name))
        return true;
    return map_get(&target->names, symbol->name) || symbols_range_of(target, bytes_of(symbol->name));
}

static const char *free_name(Listing *listing, const Listing *target, const PtxSymbol *symbol)
{
    if (!collides(target, symbol))
        return symbol->name;
    // Inner blocks cannot see each other, so theirs may share a new name as they shared the old.
    const char *name = str_concat(symbol->name, "_own");
    while (map_get(&listing->words, name) || map_get(&target->words, name))
        name = str_concat(name, "_own");
    return name;
}

static const char *free_register(PtxSymbol *symbol)
{
    PtxSymbol *range = symbol->range;
    size_t number = symbol->number;
    if (range->twin && number < range->twin->number)
        number = range->next_free++;
    range->size_needed = MAX(range->size_needed, number + 1);
    if (number == symbol->number && str_equal(range->spelling, range->name))
        return symbol->name;
    return str_format("%s%zu", range->spelling, number);
}

static void find_free_numbers(const Listing *listing)
{
    EACH (item, listing->symbols) {
        PtxSymbol *symbol = *item;
        if (symbol->kind == SYMBOL_RANGE && symbol->twin)
            symbol->next_free = symbol->twin->number;
        else if (symbol->range && !symbol->twin)
            symbol->range->next_free = MAX(symbol->range->next_free, symbol->number + 1);
    }
}

static void settle_size(PtxSymbol *range)
{
    const bool is_resized = range->edited && range->edited->number != range->number;
    if (is_resized || !range->twin)
        range->size_needed = MAX(range->size_needed, range->number);
    if (range->twin) {
        range->size_needed = MAX(range->size_needed, range->twin->number);
        range->twin->size_needed = range->size_needed;
    }
}

void renaming_choose(Listing *listing, Listing *target)
{
    find_free_numbers(listing);
    EACH (item, listing->symbols) {
        PtxSymbol *symbol = *item;
        if (symbol->twin)
            symbol->spelling = symbol->twin->name;
        else if (symbol->edited && symbol->kind != SYMBOL_RANGE)
            symbol->spelling = lost_name(symbol);
        else if (symbol->range)
            symbol->spelling = free_register(symbol);
        else
            symbol->spelling = free_name(listing, target, symbol);
    }
    EACH (symbol, listing->symbols)
        if ((*symbol)->kind == SYMBOL_RANGE)
            settle_size(*symbol);
}

void renaming_choose_for_old(Listing *old_base)
{
    EACH (item, old_base->symbols) {
        PtxSymbol *symbol = *item;
        if (symbol->twin)
            symbol->spelling = symbol->twin->name;
        else if (!symbol->depth && symbol->kind != SYMBOL_RANGE)
            symbol->spelling = lost_name(symbol);
    }
}

static size_t count_serials(const Statement *statement)
{
    size_t count = 0;
    EACH (aside, statement->asides)
        if (aside->kind == ASIDE_SERIAL)
            count++;
    return count;
}

// `model` walks through the serials of the statement to follow, or is NULL.
static Bytes respelled(const Aside *aside, const Aside **model)
{
    const PtxSymbol *symbol = aside->symbol;
    if (aside->kind == ASIDE_INNER_SYMBOL)
        return bytes_of(str_or(symbol->spelling, symbol->name));
    if (aside->kind == ASIDE_RANGE_SIZE && symbol->size_needed && symbol->size_needed != symbol->number)
        return bytes_of(str_format("%zu", symbol->size_needed));
    if (aside->kind == ASIDE_RANGE_SIZE || !*model)
        return aside->text;
    while ((*model)->kind != ASIDE_SERIAL)
        ++*model;
    const Bytes serial = (*model)++->text;
    // A comment cannot stand for a prototype's name.
    return *serial.data == *aside->text.data ? serial : aside->text;
}

static void replace(Buffer *out, const char **done, Bytes from, Bytes to)
{
    buffer_add_bytes(out, *done, (size_t)(from.data - *done));
    buffer_add_bytes(out, to.data, to.size);
    *done = from.data + from.size;
}

void add_renamed(Buffer *out, const Statement *statement, const Statement *like)
{
    const Aside *model = NULL;
    if (like && count_serials(like) == count_serials(statement))
        model = like->asides.items;
    const char *done = statement->text.data;
    const char *end = done + statement->text.size;
    size_t asides = 0;
    for (size_t i = 0; i <= statement->mentions.count; i++) {
        const Mention *mention = i < statement->mentions.count ? &statement->mentions.items[i] : NULL;
        const char *next = mention ? mention->at : end;
        for (; asides < statement->asides.count && statement->asides.items[asides].text.data < next;
             asides++) {
            const Aside *aside = &statement->asides.items[asides];
            replace(out, &done, aside->text, respelled(aside, &model));
        }
        if (mention && mention->symbol->spelling)
            replace(out, &done, (Bytes){next, strlen(mention->symbol->name)},
                    bytes_of(mention->symbol->spelling));
    }
    buffer_add_bytes(out, done, (size_t)(end - done));
}
