// What a link tells the loader: sonames and run paths. Those that lead to the old build's files must go.
#include "adopt/import/imported.h"

#include "base/file.h"
#include "base/path.h"
#include "model/project/linker_options.h"
#include "model/toolchain/libraries.h"

#include <string.h>

#define VERSION_PATTERN "^[0-9]+(\\.[0-9]+){0,3}$"

static bool holds_built_library(const Imported *imported, const char *folder)
{
    EACH (each, imported->products) {
        const bool is_library = (*each)->type == TARGET_SHARED || (*each)->type == TARGET_STATIC;
        const char *own = path_folder(path_join(imported->root, (*each)->output));
        if (is_library && str_equal(path_real(own), path_real(folder)))
            return true;
    }
    return false;
}

static StrList words_of(const ImportedProduct *product, const char *key)
{
    StrList words = {0};
    EACH (flag, product->flags)
        if (str_equal(flag->key, key))
            list_extend(&words, flag->words);
    return words;
}

static bool holds_prebuilt_library(const ImportedProduct *product, const char *folder)
{
    const StrList libs = words_of(product, "libs");
    EACH (name, libs) {
        const StrList files =
            LIST(str_format("lib%s.so", *name), str_format("lib%s.a", *name), str_after(*name, ":"));
        EACH (file, files)
            if (file_exists(path_join(folder, *file)))
                return true;
    }
    return false;
}

// cuninja leads each binary to the libraries that it links, wherever the new build puts them.
static StrList lasting_run_path(const Imported *imported, const ImportedProduct *product, StrList folders)
{
    const char *origin = path_folder(path_join(imported->root, product->output));
    StrList lasting = {0};
    EACH (written, folders) {
        const char *folder = str_replace(str_replace(*written, "${ORIGIN}", origin), "$ORIGIN", origin);
        folder = path_join(product->folder, folder);
        if (!holds_built_library(imported, folder) && !folder_holds_stubs(folder))
            list_add_unique(&lasting, *written);
    }
    return lasting;
}

static void read_soname(ImportedProduct *product, const char *soname)
{
    const char *file = path_name(product->output);
    const char *ending = strstr(soname, ".so.");
    const char *number = ending ? ending + strlen(".so.") : "";
    product->file = path_name(soname);
    if (!str_matches(number, VERSION_PATTERN))
        return;
    product->file = str_copy(product->file, strlen(product->file) - strlen(number) - strlen("."));
    product->soversion = number;
    const char *version = str_or(str_after(file, str_concat(product->file, ".")), "");
    product->version = str_matches(version, VERSION_PATTERN) ? version : number;
}

static void settle_product(const Imported *imported, ImportedProduct *product)
{
    StrList sonames = {0};
    StrList folders = {0};
    const StrList written = words_of(product, "link_flags");
    StrList flags = linker_options_take_run_path(written, &folders);
    flags = linker_options_take(flags, SONAME_OPTIONS, &sonames);
    // CMake's names a file in its own folder.
    flags = linker_options_take(flags, "-dependency-file", &(StrList){0});
    const bool has_changed = !list_equal(flags, written);
    folders = lasting_run_path(imported, product, folders);
    EACH (folder, folders) {
        if (strchr(*folder, ','))
            ADD(&flags, "-Xlinker", str_concat("-rpath=", *folder));
        else
            ADD(&flags, str_concat("-Wl,-rpath,", *folder));
    }
    if (sonames.count && product->type == TARGET_SHARED)
        read_soname(product, LAST(sonames));
    ImportedFlags kept = {0};
    EACH (flag, product->flags) {
        const char *folder =
            str_equal(flag->key, "lib_dirs") ? path_join(imported->root, flag->words.items[0]) : NULL;
        const bool is_old_folder =
            folder && holds_built_library(imported, folder) && !holds_prebuilt_library(product, folder);
        if (!is_old_folder && !(has_changed && str_equal(flag->key, "link_flags")))
            PUSH(&kept, *flag);
    }
    if (has_changed && flags.count)
        PUSH(&kept, {"link_flags", flags});
    product->flags = kept;
}

void settle_loading(Imported *imported)
{
    StrList versions = {0};
    EACH (each, imported->products) {
        if ((*each)->folder)
            settle_product(imported, *each);
        if ((*each)->version)
            list_add_unique(&versions, (*each)->version);
    }
    // The description's version goes into the file name of each such library.
    if (versions.count == 1 && strchr(versions.items[0], '.'))
        imported->version = versions.items[0];
}
