#include "model/project/install_options.h"

#include "base/diag.h"
#include "base/path.h"

const char *install_libdir(const InstallOptions *options)
{
    return str_or(options->libdir, "lib");
}

const char *install_folder_spelling(const char *written)
{
    const char *folder = path_join(".", written);
    if (*folder == '/' || str_equal(folder, "..") || str_starts(folder, "../"))
        return NULL;
    return folder;
}

bool install_set_libdir(InstallOptions *options, const char *libdir)
{
    const char *folder = install_folder_spelling(libdir);
    if (*libdir == '/')
        folder = path_below(path_join("/", libdir), options->prefix);
    if (!folder || !*libdir)
        return fail("--libdir \"%s\" is no folder in the prefix %s", libdir, options->prefix) ||
               hint("give it from the prefix, as in --libdir lib64");
    // It stands in run paths, in linker flags and in both package files.
    if (str_has_control(folder) || !str_matches(folder, "^[A-Za-z0-9_.+/ -]+$"))
        return fail("a run path cannot carry the folder \"%s\" of --libdir", libdir) ||
               hint("use letters, digits and _ . + -");
    options->libdir = folder;
    return true;
}

cJSON *install_options_json(const InstallOptions *options)
{
    cJSON *object = cJSON_CreateObject();
    json_set_string(object, "destination", options->destination);
    json_set_string(object, "prefix", options->prefix);
    json_set_string(object, "libdir", options->libdir);
    cJSON_AddBoolToObject(object, "no_absolute_rpath", options->no_absolute_rpath);
    return object;
}

InstallOptions install_options_from(const cJSON *object)
{
    return (InstallOptions){json_string(object, "destination"), json_string(object, "prefix"),
                            json_string(object, "libdir"), json_bool(object, "no_absolute_rpath")};
}
