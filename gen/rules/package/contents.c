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
         {is_static ? ENTRY_FILE : ENTRY_PROGRAM, resolved->shipped, installed_path(target, file)});
    EACH (link, target->links)
        PUSH(&plan->entries, {ENTRY_LINK, path_name(file), installed_path(target, *link)});
}

// Those that would be gone with the project's folders, and that the installed file does not hold.
static void add_own_libraries(const ResolvedTarget *resolved, InstallPlan *plan)
{
    const Target *target = resolved->target;
    const StrList public = target->is_installed ? public_settings_of(target).lists[LIBS] : (StrList){0};
    EACH (linked, resolved->closure.libraries) {
        const Library *library = &linked->library;
        const bool is_consumers = target->type == TARGET_STATIC ||
                                  (target->type == TARGET_SHARED && list_has(public, linked->written));
        if (!library->path || !path_is_projects(library->path) || !(library->is_shared || is_consumers))
            continue;
        PUSH(&plan->entries, {library->is_shared ? ENTRY_LIBRARY : ENTRY_FILE, library->path,
                              str_concat("lib/", path_name(library->path))});
        if (library->is_unbuilt)
            ADD(&plan->needs, library->path);
    }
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
    EACH (folder, folders) {
        if (!path_is_projects(*folder))
            continue;
        if (!holds_part(resolved, *folder, true)) {
            PUSH(&plan->entries,
                 {holds_part(resolved, *folder, false) ? ENTRY_HEADERS : ENTRY_TREE, *folder, "include"});
            continue;
        }
        EACH (file, generated)
            if (source_is_header(*file) && path_below(*file, *folder))
                PUSH(&plan->entries, {ENTRY_FILE, *file, path_join("include", path_below(*file, *folder))});
    }
}

static void add_cmake_package(const Resolved *resolved, Consumers consumers, InstallPlan *plan)
{
    const Part *project = resolved->project->parts.items[0];
    const char *stem = str_format("lib/cmake/%s/%s", project->name, project->name);
    PUSH(&plan->entries,
         {ENTRY_TEXT, cmake_config_text(resolved, consumers), str_concat(stem, "Config.cmake")});
    if (project->version)
        PUSH(&plan->entries,
             {ENTRY_TEXT, cmake_version_text(project->version), str_concat(stem, "ConfigVersion.cmake")});
}

InstallPlan install_contents(const Resolved *resolved)
{
    InstallPlan plan = {0};
    Consumers consumers = {0};
    bool has_library = false;
    EACH (each, resolved->targets) {
        const Target *target = each->target;
        if (!each->shipped)
            continue;
        add_binary(each, &plan);
        add_own_libraries(each, &plan);
        if (!target->is_installed)
            continue;
        PUSH(&consumers, consumer_of(each));
        if (target->type == TARGET_EXECUTABLE)
            continue;
        has_library = true;
        EACH (path, LAST(consumers).flag_files)
            PUSH(&plan.entries, {ENTRY_FILE, *path, installed_flag_file(target, *path)});
        EACH (path, LAST(consumers).left_behind)
            ADD(&plan.obstacles,
                str_format("the flags that \"%s\" hands to its users name %s, which is not installed",
                           target->name, *path));
        add_headers(resolved, target, &plan);
        PUSH(&plan.entries, {ENTRY_TEXT, pkg_config_text(resolved, &LAST(consumers)),
                             str_format("lib/pkgconfig/%s.pc", target->name)});
    }
    if (has_library)
        add_cmake_package(resolved, consumers, &plan);
    plan.needs = list_unique(plan.needs);
    return plan;
}
