#include "rules/package/consumer.h"

#include "base/file.h"
#include "base/path.h"
#include "model/project/flag_paths.h"
#include "model/project/sources.h"

#include <string.h>

const char *installed_path(const Target *target, const char *file)
{
    return str_concat(target->type == TARGET_EXECUTABLE ? "bin/" : "lib/", path_name(file));
}

const char *installed_flag_file(const Target *target, const char *file)
{
    return str_format("share/%s/%s", target->part->name, path_name(file));
}

Settings public_settings_of(const Target *target)
{
    SettingsLayers layers = {0};
    EACH (dep, target->all_deps)
        PUSH(&layers, &(*dep)->public_settings);
    PUSH(&layers, &target->public_settings);
    Settings settings = {0};
    settings_apply_all(&settings, layers);
    return settings;
}

typedef struct {
    Consumer *consumer;
    StrList folders; // whose contents are installed into include/
} Installer;

// Such as a version script or an object. A header, a linker script or a file of options may name others.
static bool stands_alone(const char *path)
{
    if (!file_info(path).is_regular || source_is_header(path) || strstr(path_name(path), ".so"))
        return false;
    return str_among(path_extension(path), ".a .o") ||
           !str_matches(str_or(file_text(path), ""), "include|INCLUDE|INPUT|GROUP|^[[:space:]]*[-@]");
}

static const char *installed_flag_path(const char *path, FlagPath kind, void *context)
{
    const Installer *installer = context;
    if (!path_is_projects(path) || (kind != FLAG_FOLDER && !file_exists(path)))
        return path;
    EACH (folder, installer->folders) {
        const char *rest = path_below(path_real(path), path_real(*folder));
        if (rest && path_is_projects(*folder) && (kind == FLAG_FOLDER || source_is_header(path)))
            return path_join(PREFIX_MARK "/include", rest);
    }
    Consumer *consumer = installer->consumer;
    if (!stands_alone(path)) {
        list_add_unique(&consumer->left_behind, path);
        return path;
    }
    list_add_unique(&consumer->flag_files, path);
    return path_join(PREFIX_MARK, installed_flag_file(consumer->target, path));
}

static void add_compile_needs(const Settings *settings, Consumer *consumer)
{
    Installer installer = {consumer, list_copy(settings->lists[INCLUDES])};
    list_extend(&installer.folders, settings->lists[SYSTEM_INCLUDES]);
    EACH (folder, installer.folders)
        list_add_unique(&consumer->includes, path_is_projects(*folder) ? PREFIX_MARK "/include" : *folder);
    consumer->std = settings->std;
    consumer->defines = list_unique(settings->lists[DEFINES]);
    StrList nvcc_flags = list_copy(settings->lists[NVCC_FLAGS]);
    EACH (flag, settings->lists[HOST_FLAGS])
        ADD(&nvcc_flags, str_concat("-Xcompiler=", *flag));
    consumer->c_flags = flags_change_paths(settings->lists[C_FLAGS], installed_flag_path, &installer);
    consumer->cxx_flags = flags_change_paths(settings->lists[CXX_FLAGS], installed_flag_path, &installer);
    consumer->nvcc_flags = flags_change_paths(nvcc_flags, installed_flag_path, &installer);
}

static void add_library(const LinkedLibrary *linked, Consumer *consumer)
{
    const char *path = linked->library.path;
    const char *word = lib_is_path(linked->written) ? path : str_concat("-l", linked->written);
    if (path && path_is_projects(path))
        word = str_concat(PREFIX_MARK "/lib/", path_name(path));
    PUSH(&consumer->libraries, {LIST(word), linked->mode});
}

// A shared library has linked its own needs. Only its public ones are its user's too.
static void add_link_needs(const ResolvedTarget *resolved, const Settings *public, Consumer *consumer)
{
    const Closure *closure = &resolved->closure;
    const bool is_static = resolved->target->type == TARGET_STATIC;
    const StrList flags = is_static ? closure->link_flags : public->lists[LINK_FLAGS];
    if (flags.count)
        PUSH(&consumer->libraries,
             {.words = flags_change_paths(flags, installed_flag_path, &(Installer){.consumer = consumer})});
    EACH (shared, closure->shared)
        PUSH(&consumer->libraries,
             {.words =
                  LIST(str_concat(PREFIX_MARK "/", installed_path(*shared, (*shared)->outputs.items[0])))});
    EACH (linked, closure->libraries)
        if (is_static || list_has(public->lists[LIBS], linked->written))
            add_library(linked, consumer);
    EACH (folder, closure->lib_dirs)
        if (!path_is_projects(*folder))
            ADD(&consumer->lib_dirs, *folder);
    const StrList runtime = runtime_libraries(closure->cudart);
    EACH (library, runtime)
        PUSH(&consumer->libraries, {.words = LIST(*library)});
}

Consumer consumer_of(const ResolvedTarget *resolved)
{
    const Target *target = resolved->target;
    Consumer consumer = {target, .file = installed_path(target, target->outputs.items[0])};
    consumer.link_name = target->links.count ? installed_path(target, LAST(target->links)) : consumer.file;
    if (target->type == TARGET_EXECUTABLE)
        return consumer;
    // The installed archive holds its dependencies' members too.
    consumer.is_whole = target->type == TARGET_STATIC && resolved->closure.whole.count;
    const Settings public = public_settings_of(target);
    add_compile_needs(&public, &consumer);
    add_link_needs(resolved, &public, &consumer);
    return consumer;
}
