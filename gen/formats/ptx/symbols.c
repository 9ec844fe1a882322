#include "formats/ptx/symbols.h"

#include "base/arena.h"
#include "formats/ptx/canonical.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/token.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

// More digits than these make a plain name, and cannot overflow a number.
enum { MOST_DIGITS = 9 };

typedef VEC(PtxSymbol *) SymbolScope;

typedef struct {
    Listing *listing;
    VEC(SymbolScope)
    scopes; // the function's, then those of the inner blocks in the order of their opening braces
    VEC(size_t) open;
    size_t opened;
    VEC(Mention) mentions;
} SymbolResolver;

static size_t number_of(Bytes digits)
{
    size_t number = 0;
    for (size_t i = 0; i < digits.size && i < MOST_DIGITS && isdigit((unsigned char)digits.data[i]); i++)
        number = number * 10 + (size_t)(digits.data[i] - '0');
    return number;
}

static Bytes without_number(Bytes name)
{
    Bytes stem = name;
    while (stem.size && name.size - stem.size < MOST_DIGITS &&
           isdigit((unsigned char)stem.data[stem.size - 1]))
        stem.size--;
    return stem;
}

// The name that a token starts with, as in %r1.b0. Empty if it is none.
static Bytes name_in(Bytes token)
{
    if (token_is_name(token) || bytes_start(token, "%"))
        return opcode_mnemonic(token);
    return (Bytes){token.data, 0};
}

static PtxSymbol *add_symbol(Listing *listing, SymbolKind kind, Bytes name, size_t depth)
{
    PtxSymbol *symbol = NEW(PtxSymbol);
    *symbol = (PtxSymbol){.kind = kind,
                          .name = str_copy(name.data, name.size),
                          .index = listing->symbols.count,
                          .depth = depth};
    if (serial_prefix(name))
        name.size = serial_prefix(name);
    if (kind == SYMBOL_LABEL && !depth)
        name.size = 0;
    symbol->shape = XXH3_64bits(name.data, name.size);
    PUSH(&listing->symbols, symbol);
    map_add(&listing->words, symbol->name);
    return symbol;
}

static PtxSymbol *declare(SymbolResolver *resolver, SymbolKind kind, Bytes name)
{
    PtxSymbol *symbol = add_symbol(resolver->listing, kind, name, resolver->open.count - 1);
    PUSH(&resolver->scopes.items[LAST(resolver->open)], symbol);
    return symbol;
}

static void declare_all(SymbolResolver *resolver, RawStatement piece)
{
    const SymbolKind kind = opcode_among(piece.opcode, ".reg") ? SYMBOL_REGISTER : SYMBOL_VARIABLE;
    Bytes rest = piece.text;
    for (Bytes token = token_next(&rest); token.size && *token.data != '='; token = token_next(&rest)) {
        const Bytes name = name_in(token);
        if (!name.size)
            continue;
        Bytes after = rest;
        if (bytes_are(token_next(&after), "<"))
            declare(resolver, SYMBOL_RANGE, name)->number = number_of(token_next(&after));
        else
            declare(resolver, kind, name);
    }
}

static void collect_declarations(SymbolResolver *resolver, Bytes rest)
{
    for (RawStatement piece = piece_next(&rest); piece.text.size; piece = piece_next(&rest)) {
        if (piece.kind == STATEMENT_OPEN) {
            PUSH(&resolver->open, resolver->scopes.count);
            PUSH(&resolver->scopes, {0});
        } else if (piece.kind == STATEMENT_CLOSE && resolver->open.count > 1) {
            resolver->open.count--;
        } else if (piece.kind == STATEMENT_LABEL) {
            declare(resolver, SYMBOL_LABEL, name_in(token_next(&piece.text)));
        } else if (piece.kind == STATEMENT_DECLARATION) {
            declare_all(resolver, piece);
        }
    }
    resolver->open.count = 1;
}

static Map *map_for(Listing *listing, const PtxSymbol *symbol)
{
    return symbol->kind == SYMBOL_RANGE ? &listing->ranges : &listing->names;
}

static void enter_scope(SymbolResolver *resolver)
{
    PUSH(&resolver->open, resolver->opened++);
    EACH (symbol, resolver->scopes.items[LAST(resolver->open)]) {
        Map *map = map_for(resolver->listing, *symbol);
        (*symbol)->shadowed = map_get(map, (*symbol)->name);
        map_put(map, (*symbol)->name, *symbol);
    }
}

static void leave_scope(SymbolResolver *resolver)
{
    const SymbolScope scope = resolver->scopes.items[LAST(resolver->open)];
    for (size_t i = scope.count; i--;)
        map_put(map_for(resolver->listing, scope.items[i]), scope.items[i]->name, scope.items[i]->shadowed);
    resolver->open.count--;
}

PtxSymbol *symbols_range_of(const Listing *listing, Bytes name)
{
    const Bytes stem = without_number(name);
    if (stem.size == name.size)
        return NULL;
    return map_get_bytes(&listing->ranges, stem);
}

// A register beyond the end of its range still counts, since the merge declares what is needed.
static PtxSymbol *look_up(Listing *listing, Bytes name)
{
    PtxSymbol *named = map_get_bytes(&listing->names, name);
    PtxSymbol *range = symbols_range_of(listing, name);
    const size_t stem = without_number(name).size;
    const size_t number = number_of((Bytes){name.data + stem, name.size - stem});
    while (range && range->depth && number >= range->number)
        range = range->shadowed;
    if (!range || (named && named->depth >= range->depth))
        return named;
    PtxSymbol *member = map_get_bytes(&range->members, name);
    if (member)
        return member;
    member = add_symbol(listing, SYMBOL_REGISTER, name, range->depth);
    member->range = range;
    member->number = number;
    if (!range->depth)
        member->shape = range->shape;
    map_put(&range->members, member->name, member);
    return member;
}

static void add_mention(SymbolResolver *resolver, Bytes name, Mention mention)
{
    Listing *listing = resolver->listing;
    if (!mention.symbol) {
        if (!map_get_bytes(&listing->outside, name)) {
            const char *copy = str_copy(name.data, name.size);
            map_add(&listing->outside, copy);
            map_add(&listing->words, copy);
        }
    } else if (!mention.symbol->depth) {
        PUSH(&resolver->mentions, mention);
    } else if (bytes_start(name, "prototype_") && serial_prefix(name)) {
        PUSH(&mention.statement->asides, {ASIDE_SERIAL, name, NULL});
    } else {
        PUSH(&mention.statement->asides, {ASIDE_INNER_SYMBOL, name, mention.symbol});
    }
}

static bool writes_first_operand(RawStatement piece)
{
    if (opcode_among(piece.opcode, "bar barrier"))
        return bytes_contain(piece.opcode, ".red");
    return !opcode_among(piece.opcode, "bra brx call nanosleep stackrestore") &&
           !bytes_start(piece.opcode, "tcgen05.dealloc");
}

static void resolve_piece(SymbolResolver *resolver, Statement *statement, RawStatement piece)
{
    const bool declares = piece.kind != STATEMENT_INSTRUCTION;
    bool in_result = false;
    bool in_address = false;
    size_t braces = 0;
    Bytes rest = piece.text;
    for (Bytes token = token_next(&rest); token.size; token = token_next(&rest)) {
        if (!declares && token.data == piece.opcode.data) {
            in_result = writes_first_operand(piece);
            continue;
        }
        if (*token.data == '[' || *token.data == ']')
            in_address = *token.data == '[';
        else if (*token.data == '{')
            braces++;
        else if (*token.data == '}' && braces)
            braces--;
        else if (*token.data == ',' && !braces)
            in_result = false;
        const Bytes name = name_in(token);
        if (!name.size)
            continue;
        Bytes after = rest;
        const bool is_range = declares && bytes_are(token_next(&after), "<");
        PtxSymbol *symbol =
            is_range ? map_get_bytes(&resolver->listing->ranges, name) : look_up(resolver->listing, name);
        const bool is_write = declares || (in_result && !in_address);
        add_mention(resolver, name, (Mention){name.data, symbol, statement, is_write, in_address, 0});
        const Bytes size = token_next(&after);
        if (is_range && symbol && !symbol->depth && size.size && isdigit((unsigned char)*size.data))
            PUSH(&statement->asides, {ASIDE_RANGE_SIZE, size, symbol});
    }
}

static void add_call_numbers(Statement *statement, Bytes rest)
{
    Bytes token = token_next_any(&rest);
    for (; token_is_comment(token); token = token_next_any(&rest))
        if (bytes_start(token, "// callseq "))
            PUSH(&statement->asides, {ASIDE_SERIAL, token, NULL});
}

static void record_mention(Mention *mention)
{
    PtxSymbol *symbol = mention->symbol;
    PUSH(&symbol->mentions, mention);
    mention->version = symbol->writes;
    const bool declares_register =
        mention->statement->kind == STATEMENT_DECLARATION && symbol->kind == SYMBOL_REGISTER;
    if (mention->is_write && !declares_register && !symbol->writes++)
        symbol->definition = mention->statement;
}

static void resolve_statement(SymbolResolver *resolver, Statement *statement)
{
    resolver->mentions.count = 0;
    Bytes rest = statement->text;
    for (RawStatement piece = piece_next(&rest); piece.text.size; piece = piece_next(&rest)) {
        if (piece.kind == STATEMENT_OPEN && resolver->opened < resolver->scopes.count)
            enter_scope(resolver);
        else if (piece.kind == STATEMENT_CLOSE && resolver->open.count > 1)
            leave_scope(resolver);
        else
            resolve_piece(resolver, statement, piece);
        add_call_numbers(statement, rest);
    }
    while (resolver->open.count > 1)
        leave_scope(resolver);
    if (!resolver->mentions.count)
        return;
    const size_t size = resolver->mentions.count * sizeof(Mention);
    statement->mentions.items = memcpy(arena_alloc(size), resolver->mentions.items, size);
    statement->mentions.count = statement->mentions.capacity = resolver->mentions.count;
    EACH (mention, statement->mentions)
        record_mention(mention);
}

static bool is_in_body(const Statement *statement)
{
    return statement->kind == STATEMENT_DECLARATION || statement->kind == STATEMENT_LABEL ||
           statement->kind == STATEMENT_INSTRUCTION || statement->kind == STATEMENT_BLOCK;
}

void symbols_resolve(Listing *listing)
{
    SymbolResolver resolver = {.listing = listing};
    PUSH(&resolver.scopes, {0});
    PUSH(&resolver.open, 0);
    EACH (statement, listing->statements)
        if (is_in_body(statement))
            collect_declarations(&resolver, statement->text);
    resolver.open.count = 0;
    enter_scope(&resolver);
    EACH (statement, listing->statements)
        if (is_in_body(statement))
            resolve_statement(&resolver, statement);
}

bool declares_range(const Statement *statement)
{
    return statement->kind == STATEMENT_DECLARATION && statement->mentions.count == 1 &&
           statement->mentions.items[0].symbol->kind == SYMBOL_RANGE;
}

bool declares_registers(const Statement *statement)
{
    return statement->kind == STATEMENT_DECLARATION && opcode_among(statement->opcode, ".reg");
}
