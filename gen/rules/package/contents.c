#include "rules/package/contents.h"

#include "base/path.h"
#include "model/project/sources.h"
#include "rules/package/consumer.h"

static void add_binary(const ResolvedTarget *resolved, InstallPlan *plan)
{
    const Target *target = resolved->target;
    const char *file = target->outputs.items[0];
    const bool is_static = target->type == TARGET_STATIC;
    ADD(&plan->needs, resolved->shipped);
    PUSH(&plan->entries,
         {is_static ? ENTRY_FILE : ENTRY_PROGRAM, resolved->shipped, .to = installed_path(target, file)});
    EACH (link, target->links)
        PUSH(&plan->entries, {ENTRY_LINK, path_name(file), .to = installed_path(target, *link)});
}

// Those that would be gone with the project's folders, and that the installed file does not hold.
static void add_own_libraries(const ResolvedTarget *resolved, const char *libdir, InstallPlan *plan)
{
    StrList searched = {0};
    EACH (folder, resolved->closure.run_paths)
        if (path_is_projects(*folder))
            ADD(&searched, *folder);
    const Target *target = resolved->target;
    const StrList public = target->is_installed ? public_settings_of(target).lists[LIBS] : (StrList){0};
    EACH (linked, resolved->closure.libraries) {
        const Library *library = &linked->library;
        const bool is_consumers = target->type == TARGET_STATIC ||
                                  (target->type == TARGET_SHARED && list_has(public, linked->written));
        if (!library->path || library->is_stub || !path_is_projects(library->path) ||
            !(library->is_shared || is_consumers))
            continue;
        PUSH(&plan->entries, {library->is_shared ? ENTRY_LIBRARY : ENTRY_FILE, library->path,
                              path_join(libdir, path_name(library->path)), .searched = searched});
        if (library->is_unbuilt)
            ADD(&plan->needs, library->path);
    }
    EACH (linked, resolved->closure.indirect)
        if (path_is_projects(linked->library.path))
            PUSH(&plan->entries, {ENTRY_LIBRARY, linked->library.path,
                                  path_join(libdir, path_name(linked->library.path)), .searched = searched});
}

static bool holds_part(const Resolved *resolved, const char *folder, bool its_build)
{
    const char *absolute = path_join(resolved->layout->root, folder);
    EACH (part, resolved->project->parts)
        if (its_build ? str_equal((*part)->layout.build, absolute)
                      : path_below((*part)->layout.root, absolute) != NULL)
            return true;
    return false;
}

static StrList generated_files(const Target *target)
{
    StrList files = {0};
    EACH (dep, target->all_deps)
        if (target_is_generator(*dep))
            list_extend(&files, (*dep)->outputs);
    return files;
}

static void add_headers(const Resolved *resolved, const Target *target, InstallPlan *plan)
{
    const Settings public = public_settings_of(target);
    const StrList generated = generated_files(target);
    StrList folders = list_copy(public.lists[INCLUDES]);
    list_extend(&folders, public.lists[SYSTEM_INCLUDES]);
    list_extend(&plan->needs, generated);
    StrList excluded = list_copy(target->excluded);
    EACH (dep, target->all_deps)
        list_extend(&excluded, (*dep)->excluded);
    EACH (folder, folders) {
        if (!path_is_projects(*folder))
            continue;
        if (!holds_part(resolved, *folder, true)) {
            PUSH(&plan->entries, {holds_part(resolved, *folder, false) ? ENTRY_HEADERS : ENTRY_TREE, *folder,
                                  "include", .excluded = excluded});
            continue;
        }
        EACH (file, generated)
            if (source_is_header(*file) && path_below(*file, *folder))
                PUSH(&plan->entries,
                     {ENTRY_FILE, *file, .to = path_join("include", path_below(*file, *folder))});
    }
}

static void add_cmake_package(const Resolved *resolved, Consumers consumers, InstallPlan *plan)
{
    const Part *project = resolved->project->parts.items[0];
    const char *folder =
        path_join(install_libdir(&resolved->project->install), path_join("cmake", project->name));
    const char *stem = path_join(folder, project->name);
    PUSH(&plan->entries, {ENTRY_TEXT, cmake_config_text(resolved, consumers, folder),
                          .to = str_concat(stem, "Config.cmake")});
    const StrList modules = cmake_dependency_modules(resolved->layout, consumers);
    EACH (module, modules)
        PUSH(&plan->entries, {ENTRY_FILE, *module, .to = path_join(folder, path_name(*module))});
    if (project->version)
        PUSH(&plan->entries, {ENTRY_TEXT, cmake_version_text(project->version),
                              .to = str_concat(stem, "ConfigVersion.cmake")});
}

static void add_files(const Project *project, const Target *target, InstallPlan *plan)
{
    for (size_t i = 0; i < target->inputs.count; i++) {
        const char *file = target->inputs.items[i];
        PUSH(&plan->entries,
             {ENTRY_COPY, file, .to = path_join(target->install_folder, target->install_names.items[i])});
        if (map_get(&project->producers, file))
            ADD(&plan->needs, file);
    }
}

static void add_library(const Resolved *resolved, const Consumer *library, InstallPlan *plan)
{
    const Target *target = library->target;
    EACH (path, library->flag_files)
        PUSH(&plan->entries, {ENTRY_FILE, *path, .to = installed_flag_file(target, *path)});
    EACH (path, library->left_behind)
        ADD(&plan->obstacles,
            str_format("the flags that \"%s\" hands to its users name %s, which is not installed",
                       target->name, *path));
    add_headers(resolved, target, plan);
    const char *alias = pkg_config_alias(resolved, target);
    if (alias)
        PUSH(&plan->entries, {ENTRY_LINK, target_link_name(target), .to = installed_path(target, alias)});
    const char *stem = path_join(target->install_folder, str_concat("pkgconfig/", target->name));
    const char *for_cxx = pkg_config_text(resolved, library, LANGUAGE_CXX);
    const char *for_c = pkg_config_text(resolved, library, LANGUAGE_C);
    PUSH(&plan->entries, {ENTRY_TEXT, for_cxx, .to = str_concat(stem, ".pc")});
    // A .pc file has one set of flags, and C compilers refuse those for C++.
    if (!str_equal(for_c, for_cxx))
        PUSH(&plan->entries, {ENTRY_TEXT, for_c, .to = str_concat(stem, "-for-c.pc")});
}

InstallPlan install_contents(const Resolved *resolved)
{
    InstallPlan plan = {0};
    Consumers consumers = {0};
    bool has_library = false;
    EACH (each, resolved->targets) {
        const Target *target = each->target;
        if (target->type == TARGET_FILES && target->is_installed)
            add_files(resolved->project, target, &plan);
        if (!each->shipped)
            continue;
        add_binary(each, &plan);
        add_own_libraries(each, install_libdir(&resolved->project->install), &plan);
        if (!target->is_installed || target->type == TARGET_PYTHON)
            continue;
        PUSH(&consumers, consumer_of(resolved->toolchain, each, FOR_CMAKE));
        if (target->type == TARGET_EXECUTABLE)
            continue;
        has_library = true;
        const Consumer library = consumer_of(resolved->toolchain, each, FOR_PKG_CONFIG);
        add_library(resolved, &library, &plan);
    }
    if (has_library)
        add_cmake_package(resolved, consumers, &plan);
    plan.needs = list_unique(plan.needs);
    return plan;
}
