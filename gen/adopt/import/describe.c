#include "adopt/import/import.h"

#include "base/arena.h"
#include "base/path.h"
#include "model/project/keys.h"

#include <string.h>

typedef VEC(ImportedSource *) Sources;

static bool applies(const char *key, Language language)
{
    if (str_equal(key, "c_flags"))
        return language == LANGUAGE_C;
    if (str_equal(key, "cxx_flags"))
        return language == LANGUAGE_CXX;
    if (str_equal(key, "std"))
        return language != LANGUAGE_C;
    return str_among(key, "defines includes system_includes language") || language == LANGUAGE_CUDA ||
           language == LANGUAGE_PTX;
}

// Search paths keep their order, and so do flags of one family, such as -Wall and -Wno-unused.
static bool must_follow(ImportedFlag flag, ImportedFlag earlier)
{
    if (str_among(flag.key, "includes system_includes"))
        return true;
    if (!str_ends(flag.key, "_flags") || !flag.words.count || !earlier.words.count)
        return false;
    return strncmp(flag.words.items[0], earlier.words.items[0], strlen("-W")) == 0;
}

// NULL also if moving it up would take it past one that it must follow.
static ImportedFlag *find_flag(ImportedFlags flags, ImportedFlag wanted)
{
    EACH (flag, flags) {
        if (!str_equal(flag->key, wanted.key))
            continue;
        if (list_equal(flag->words, wanted.words))
            return flag;
        if (must_follow(wanted, *flag))
            return NULL;
    }
    return NULL;
}

static void write_flag(cJSON *object, ImportedFlag flag)
{
    const Shape shape = key_find(flag.key, IN_TARGET)->shape;
    StrList words = {0};
    if (shape == SHAPE_STRINGS)
        words = json_strings(object, flag.key);
    // The linker's arguments may be a flag and its value, as in "-Wl,-z -Wl,now".
    const bool is_repeat = flag.words.count == 1 && list_has(words, flag.words.items[0]) &&
                           !str_starts(flag.words.items[0], "-Wl,");
    if (!is_repeat)
        EACH (word, flag.words)
            ADD(&words, as_literal(*word));
    if (shape == SHAPE_SWITCH)
        json_set(object, flag.key, cJSON_CreateTrue());
    else if (shape == SHAPE_STRING)
        json_set_string(object, flag.key, list_join(words, ""));
    else if (words.count)
        json_set_strings(object, flag.key, words);
}

static bool overrides(ImportedFlag later, ImportedFlag earlier)
{
    if (!str_equal(later.key, earlier.key) || !later.words.count || !earlier.words.count)
        return false;
    return list_equal(later.words, earlier.words) || str_among(later.key, "std archs") ||
           (str_starts(later.words.items[0], "-O") && str_starts(earlier.words.items[0], "-O"));
}

// Of two flags that contradict each other the last counts, and moving one up would change which that is.
static void drop_overridden(ImportedFlags flags)
{
    EACH (flag, flags) {
        for (ImportedFlag *later = flag + 1; later < flags.items + flags.count && flag->key; later++) {
            if (!overrides(*later, *flag))
                continue;
            // On a search path it is the first that counts.
            if (str_ends(flag->key, "includes"))
                later->key = NULL;
            else
                flag->key = NULL;
        }
    }
}

static bool is_shared(Sources sources, ImportedFlag flag)
{
    EACH (source, sources)
        if (applies(flag.key, (*source)->language) && !find_flag((*source)->flags, flag))
            return false;
    return true;
}

// Moves into `object` the flags that all of `sources` share, as far as each key concerns them.
static void lift_shared(Sources sources, cJSON *object)
{
    EACH (source, sources) {
        EACH (flag, (*source)->flags) {
            const ImportedFlag candidate = *flag;
            if (!candidate.key || !is_shared(sources, candidate))
                continue;
            write_flag(object, candidate);
            EACH (other, sources)
                if (find_flag((*other)->flags, candidate))
                    find_flag((*other)->flags, candidate)->key = NULL;
        }
    }
}

static Sources sources_of(const ImportedProduct *product)
{
    Sources sources = {0};
    EACH (source, product->sources)
        PUSH(&sources, *source);
    return sources;
}

// An object that goes into several products is compiled once, in a target of its own.
static void split_off_shared_objects(Imported *imported)
{
    Map groups = {0};
    const size_t count = imported->products.count;
    for (size_t i = 0; i < count; i++) {
        ImportedProduct *product = imported->products.items[i];
        const Sources sources = sources_of(product);
        product->sources.count = 0;
        EACH (source, sources) {
            const char *users = list_join((*source)->users, "\n");
            ImportedProduct *owner = product;
            if ((*source)->users.count > 1)
                owner = map_get(&groups, users);
            if (!owner) {
                owner = NEW(ImportedProduct);
                *owner = (ImportedProduct){.output = users, .type = TARGET_OBJECTS, .name = "common"};
                map_put(&groups, users, owner);
                PUSH(&imported->products, owner);
            }
            if (owner != product)
                list_add_unique(&product->deps, owner->output);
            if (list_find((*source)->users, product->output) == 0)
                PUSH(&owner->sources, *source);
        }
    }
}

static const char *wanted_name(const ImportedProduct *product)
{
    if (product->name)
        return product->name;
    if (product->type == TARGET_EXECUTABLE)
        return path_name(product->output);
    const char *stem = path_stem(product->output);
    if (product->type != TARGET_STATIC && product->type != TARGET_SHARED)
        return stem;
    if (str_starts(stem, "lib"))
        stem += strlen("lib");
    return str_copy(stem, strcspn(stem, "."));
}

static bool names_a_program(const Imported *imported, const char *name)
{
    EACH (product, imported->products)
        if ((*product)->type == TARGET_EXECUTABLE && str_equal(path_name((*product)->output), name))
            return true;
    return false;
}

static void name_products(const Imported *imported, Map *names)
{
    Map taken = {0};
    EACH (each, imported->products) {
        ImportedProduct *product = *each;
        const char *stem = wanted_name(product);
        if (!*stem || strchr(".-@", *stem) || strchr(stem, '$'))
            stem = str_concat("t", str_identifier(stem));
        product->name = stem;
        size_t number = 2;
        // Programs keep their names, which are also their files'.
        if (product->type != TARGET_EXECUTABLE && names_a_program(imported, stem))
            product->name = str_format("%s_%zu", stem, number++);
        while (layout_takes_name(product->name) || !map_add(&taken, product->name))
            product->name = str_format("%s_%zu", stem, number++);
        map_put(names, product->output, product->name);
    }
}

static void write_sources(const ImportedProduct *product, cJSON *target)
{
    cJSON *list = cJSON_GetObjectItemCaseSensitive(target, "sources");
    Map seen = {0};
    EACH (source, product->sources) {
        const char *path = as_literal((*source)->path);
        cJSON *entry = cJSON_CreateObject();
        json_set_string(entry, "path", path);
        if (!map_add(&seen, path))
            json_set_string(entry, "variant", str_format("again%d", cJSON_GetArraySize(list)));
        EACH (flag, (*source)->flags)
            if (flag->key)
                write_flag(entry, *flag);
        const bool has_only_path = !entry->child->next;
        if (has_only_path)
            entry = cJSON_CreateString(path);
        cJSON_AddItemToArray(list, entry);
    }
}

static void write_target(const ImportedProduct *product, const Map *names, cJSON *target)
{
    json_set_string(target, "type", target_type_name(product->type));
    if (product->sources.count)
        cJSON_AddArrayToObject(target, "sources");
    const char *file = str_or(product->file, path_name(product->output));
    if (product->type != TARGET_OBJECTS && product->type != TARGET_EXECUTABLE &&
        !str_equal(file, target_standard_output(product->name, product->type)))
        json_set_string(target, "output", as_literal(file));
    json_set_string(target, "soversion", product->soversion);
    StrList deps = {0};
    EACH (output, product->deps)
        ADD(&deps, map_get(names, *output));
    if (deps.count)
        json_set_strings(target, "deps", deps);
    if (product->device_link)
        cJSON_AddTrueToObject(target, "device_link");
    lift_shared(sources_of(product), target);
    write_sources(product, target);
    EACH (flag, product->flags)
        write_flag(target, *flag);
}

cJSON *import_describe(Imported *imported)
{
    cJSON *description = cJSON_CreateObject();
    json_set_string(description, "name", str_identifier(path_name(imported->root)));
    json_set_string(description, "version", imported->version);
    if (imported->cc)
        json_set_string(json_section(description, "tools"), "cc", imported->cc);
    if (imported->cxx && !str_equal(imported->cxx, "g++"))
        json_set_string(json_section(description, "tools"), "cxx", imported->cxx);
    split_off_shared_objects(imported);
    Map names = {0};
    name_products(imported, &names);
    Sources all = {0};
    EACH (product, imported->products) {
        EACH (source, (*product)->sources) {
            drop_overridden((*source)->flags);
            PUSH(&all, *source);
        }
    }
    lift_shared(all, json_section(description, "defaults"));
    EACH (product, imported->products)
        write_target(*product, &names, json_section(json_section(description, "targets"), (*product)->name));
    return description;
}
