#include "workspace/pins_on_disk.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "edits/pins/pin_files.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/module_id.h"
#include "model/unit/pin_places.h"

static bool is_pin_path(const char *path)
{
    return str_ends(path, ".ptx") && str_ends(path_folder(path_real(path)), ".pins");
}

bool query_names_pin_file(const Query *query)
{
    return query->source && is_pin_path(query->source) && file_exists(query->source);
}

static const char *top_folder(void)
{
    for (const char *folder = "."; !str_equal(path_real(folder), "/"); folder = path_join(folder, ".."))
        if (file_exists(path_join(folder, ".git")))
            return folder;
    return ".";
}

static StrList pin_paths(const Query *query)
{
    if (query_names_pin_file(query))
        return LIST(query->source);
    if (!query->source)
        return glob_search(&(Globber){.watched = &(StrList){0}},
                           path_join(top_folder(), "**/" PINS_FOLDER "/**/*.pins/*.ptx"));
    const Layout layout = layout_for_build(path_cwd(), query_build(query));
    StrList paths = pins_in(pin_folders(&(PinSearch){.layout = &layout}, path_real(query->source)), NULL);
    EACH (path, paths)
        *path = path_relative(path_real(*path), path_cwd());
    return paths;
}

// Its name is FUNCTION.ARCHITECTURE.HASH.ptx.
static bool is_wanted(const Query *query, const Pin *pin)
{
    const char *arch = str_or(str_after(path_extension(path_stem(path_stem(pin->path))), "."), "");
    const bool is_for_others = pin->target && ((query->target && !glob_matches(query->target, pin->target)) ||
                                               (query->variant && !str_equal(query->variant, pin->variant)));
    return pin->key && !is_for_others && arch_is_wanted(query, arch);
}

bool pins_on_disk(const Query *query, Pins *pins)
{
    Pins all = {0};
    StrList symbols = {0};
    const StrList paths = pin_paths(query);
    EACH (path, paths) {
        const Pin *pin = pin_read(*path, NEUTRAL_MODULE_ID);
        if (!pin)
            return false;
        if (is_wanted(query, pin)) {
            PUSH(&all, pin);
            ADD(&symbols, key_symbol(pin->key));
        }
    }
    const NameMatch best = query->kernel ? names_match(symbols, query->kernel) : MATCH_NONE;
    EACH (pin, all)
        if (!query->kernel ||
            (best != MATCH_NONE && name_match(key_symbol((*pin)->key), query->kernel) == best))
            PUSH(pins, *pin);
    return true;
}
