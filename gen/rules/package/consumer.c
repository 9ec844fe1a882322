#include "rules/package/consumer.h"

#include "base/file.h"
#include "base/path.h"
#include "model/project/compile_flags.h"
#include "model/project/flag_paths.h"
#include "model/project/sources.h"
#include "rules/package/imports.h"

#include <string.h>

const char *installed_path(const Target *target, const char *file)
{
    return path_join(target->install_folder, path_name(file));
}

const char *installed_flag_file(const Target *target, const char *file)
{
    return str_format("share/%s/%s", target->part->name, path_name(file));
}

const char *link_word(LinkMode mode, const char *library)
{
    if (link_mode_is_plain(mode))
        return library;
    return str_format("%s,%s,--pop-state", link_mode_enclose(mode, library).items[0], library);
}

const char *way_to_prefix(const char *folder)
{
    return path_relative("/", path_join("/", folder));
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

// "cublas" for /a/libcublas.so.13.
static const char *name_after_l(const char *path)
{
    const char *name = str_or(str_after(path_name(path), "lib"), path_name(path));
    const char *ending = strstr(name, ".so");
    return ending ? str_copy(name, (size_t)(ending - name)) : path_stem(name);
}

static void add_library(const LinkedLibrary *linked, bool is_imported, Consumer *consumer)
{
    const Library *library = &linked->library;
    const char *word = str_concat("-l", str_or(library->link_name, linked->written));
    if (lib_is_path(linked->written))
        word = library->path;
    // CMake's pkg-config support does not understand -l:FILE.
    if (is_imported && str_starts(linked->written, ":lib") && strstr(linked->written, ".so"))
        word = str_concat("-l", name_after_l(linked->written + 1));
    LinkGroup group = {LIST(word), .mode = linked->mode};
    if (library->is_stub)
        group.words = LIST(str_concat("-l", name_after_l(library->path)));
    else if (library->path && path_is_projects(library->path))
        group.words = LIST(str_concat(LIBDIR_MARK "/", path_name(library->path)));
    else if (library->in_toolkit && !folder_is_systems(path_folder(library->path)))
        group.toolkit_name = name_after_l(library->path);
    PUSH(&consumer->libraries, group);
}

// The consumer's linker looks for all that a shared library needs, even on a machine without the driver.
static void add_stubs(const Closure *closure, bool is_static, Consumer *consumer)
{
    StrList stubs = list_copy(closure->stubs);
    EACH (linked, closure->libraries)
        if (!is_static && linked->library.is_stub)
            list_add_unique(&stubs, linked->library.path);
    EACH (stub, stubs)
        PUSH(&consumer->libraries, {.words = LIST(str_concat("-l", name_after_l(*stub)))});
}

static void add_runtime(const Toolchain *toolchain, Cudart cudart, Consumer *consumer)
{
    const StrList runtime = runtime_libraries(toolchain, cudart);
    EACH (flag, runtime) {
        LinkGroup group = {.words = LIST(*flag)};
        if (strstr(*flag, "cudart"))
            group.toolkit_name = cudart == CUDART_SHARED ? "cudart" : "cudart_static";
        PUSH(&consumer->libraries, group);
    }
}

// By name, since a library without a soname would be remembered by its path. In one word, since CMake drops a
// -L of a .pc file, and pkgconf does not escape the spaces of neighbouring -Wl flags.
static void add_indirect(const Closure *closure, bool is_static, const Settings *public, Consumer *consumer)
{
    StrList options = {0};
    EACH (linked, closure->indirect) {
        const char *path = linked->library.path;
        if (!is_static && !list_has(public->lists[LIBS], linked->loaded_by))
            continue;
        if (path_is_projects(path))
            list_add_unique(&options, "-L" LIBDIR_MARK);
        else if (!linked->library.in_toolkit)
            list_add_unique(&options, str_concat("-L", path_folder(path)));
        list_add_unique(&options, str_concat("-l:", path_name(path)));
    }
    if (options.count)
        PUSH(&consumer->libraries,
             {.words = LIST(link_word((LinkMode){.as_needed = SWITCH_OFF}, list_join(options, ",")))});
}

static void leave_imports_to_consumer(const ResolvedTarget *resolved, Settings *public, Consumer *consumer)
{
    consumer->imports = imports_to_link(resolved, public);
    const ImportedTargets imports = imports_to_compile(public);
    EACH (import, imports)
        ADD(&consumer->public_imports, (*import)->name);
    // CMake would not give the host code of CUDA sources a target's C++ flags, so those stay.
    for (size_t i = 0; i < LIST_SETTING_COUNT; i++)
        if (i != HOST_FLAGS)
    public->lists[i] = imports_subtract(imports, (ListSetting)i, public->lists[i]);
}

// A shared library has linked its own needs. Only its public ones are its user's too.
static void add_link_needs(const Toolchain *toolchain, const ResolvedTarget *resolved, const Settings *public,
                           Consumer *consumer)
{
    const Closure *closure = &resolved->closure;
    const bool is_static = resolved->target->type == TARGET_STATIC;
    const StrList flags = imports_subtract(consumer->imports, LINK_FLAGS,
                                           is_static ? closure->link_flags : public->lists[LINK_FLAGS]);
    const ImportedTargets imports = imports_to_link(resolved, public);
    if (flags.count)
        PUSH(&consumer->libraries,
             {.words = flags_change_paths(flags, installed_flag_path, &(Installer){.consumer = consumer})});
    EACH (shared, closure->shared)
        PUSH(&consumer->libraries, {.words = LIST(str_concat(LIBDIR_MARK "/", target_link_name(*shared)))});
    EACH (linked, closure->libraries)
        if ((is_static || list_has(public->lists[LIBS], linked->written)) &&
            !imports_bring(consumer->imports, LIBS, linked->written))
            add_library(linked, imports_bring(imports, LIBS, linked->written), consumer);
    EACH (folder, closure->lib_dirs)
        if (!path_is_projects(*folder) && !imports_bring(consumer->imports, LIB_DIRS, *folder))
            ADD(&consumer->lib_dirs, *folder);
    add_stubs(closure, is_static, consumer);
    add_runtime(toolchain, closure->cudart, consumer);
    add_indirect(closure, is_static, public, consumer);
    // For a project that links as C.
    if (is_static) {
        PUSH(&consumer->libraries, {.words = LIST("-lstdc++")});
        PUSH(&consumer->libraries, {.words = LIST("-lm")});
    }
}

Consumer consumer_of(const Toolchain *toolchain, const ResolvedTarget *resolved, PackageFormat format)
{
    const Target *target = resolved->target;
    Consumer consumer = {target,
                         .file = path_join(PREFIX_MARK, installed_path(target, target->outputs.items[0]))};
    if (target->type == TARGET_EXECUTABLE)
        return consumer;
    // The installed archive holds its dependencies' members too.
    consumer.is_whole = target->type == TARGET_STATIC && resolved->closure.whole.count;
    Settings public = public_settings_of(target);
    if (format == FOR_CMAKE)
        leave_imports_to_consumer(resolved, &public, &consumer);
    add_compile_needs(&public, &consumer);
    add_link_needs(toolchain, resolved, &public, &consumer);
    return consumer;
}
