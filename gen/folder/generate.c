#include "folder/generate.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/program.h"
#include "folder/build_folder.h"
#include "folder/rules.h"
#include "project/shape.h"
#include "resolve/resolve.h"

#include <unistd.h>

typedef struct {
    GenMode mode;
    BuildFolder *folder;
    const char *shown_path;
    StrList fresh; // the names set on this command line
} Run;

static bool resolve_description(const Run *run, Scope *scope, Resolved *resolved)
{
    BuildFolder *folder = run->folder;
    Toolchain *toolchain = NEW(Toolchain);
    Project project;
    if (!scope_declare(scope, folder->defines, run->fresh) ||
        !tools_choose(scope, folder->defines, layout_in_state(&folder->layout, "plans"), toolchain))
        return false;
    scope->cuda = toolchain->version;
    return project_resolve(scope, json_string(folder->defines, "archs"), &project) &&
           resolve(scope, &project, toolchain, &folder->native, resolved);
}

static bool regenerate(const Run *run, const Document *document)
{
    const Layout *layout = &run->folder->layout;
    const char *vars_path = layout_in_state(layout, "vars.json");
    cJSON *vars = run->mode == GEN_EXPLICIT ? NULL : json_load(vars_path);
    vars = cJSON_IsObject(vars) ? vars : cJSON_CreateObject();
    // New rules restart the build. Were the "always" commands to run again, one like `date` would never let
    // it begin.
    Scope scope = {document, layout, json_section(vars, "outputs"),
                   .repeat_always = !str_equal(json_string(vars, "build"), build_id())};
    Resolved resolved = {.with_exports = run->folder->backend == BACKEND_MAKE,
                         .layout = layout,
                         .watched = LIST(layout_path(layout, run->folder->description),
                                         build_folder_file(layout), program_self())};
    if (!resolve_description(run, &scope, &resolved))
        return false;
    json_set_string(vars, "build", run->mode == GEN_EXPLICIT || !scope.has_always ? NULL : build_id());
    return file_update(vars_path, bytes_of(json_text(vars))) &&
           rules_write(run->folder, &resolved, run->mode != GEN_FROM_RULES);
}

static bool locate(const GenRequest *request, Run *run, bool *moved)
{
    BuildFolder *folder = run->folder;
    if (!folder->description && run->mode == GEN_FROM_RULES)
        return fail("the build folder has lost its record of the description") || hint("run `cuninja gen`");
    const char *given = request->description || folder->description ? request->description : "cuninja.json";
    const char *description =
        given ? path_join(path_real(path_folder(given)), path_name(given)) : folder->description;
    *moved = !str_equal(description, folder->description);
    folder->description = description;
    folder->layout = layout_for_build(path_folder(description), request->build);
    run->shown_path =
        given ? given
              : path_local(run->mode == GEN_FROM_RULES ? folder->layout.root : path_cwd(), description);
    if (path_below(folder->layout.root, folder->layout.build))
        return fail("the build folder %s holds the description", request->build) ||
               hint("give it a folder of its own, as in -B build");
    return !str_has_control(str_concat(description, folder->layout.build)) ||
           fail("a build rule cannot carry the control character in the path of the description or the build "
                "folder");
}

static bool generate_locked(const Run *run, bool changed)
{
    BuildFolder *folder = run->folder;
    Document document;
    if (!document_read(folder->description, run->shown_path, &document) || !shape_check(&document))
        return false;
    if (!folder_enter(folder->layout.root))
        return false;
    if (!rules_check_ours(folder))
        return false;
    // This folder also tells globs that they are in a build folder.
    const int lock = file_lock(layout_in_state(&folder->layout, "steps/gen.lock"));
    if (lock < 0)
        return false;
    const cJSON *own_environment = environment_capture();
    environment_restore(folder->environment);
    const bool ok =
        (run->mode == GEN_IF_NEEDED && !changed && rules_are_current(folder)) || regenerate(run, &document);
    environment_restore(own_environment);
    close(lock);
    return ok;
}

bool generate(const GenRequest *request, GenMode mode, BuildFolder *folder)
{
    Run run = {.mode = mode, .folder = folder};
    if (!build_folder_load(request->build, folder))
        return false;
    if (mode == GEN_EXPLICIT || !folder->description) {
        folder->environment = environment_capture();
        folder->native = NULL;
    }
    bool changed = false;
    if (!locate(request, &run, &changed))
        return false;
    const char *before = json_text(folder->defines);
    const Backend backend = folder->backend;
    run.fresh = defines_apply(folder->defines, request->defines, request->undefines);
    if (request->backend)
        folder->backend = backend_named(request->backend);
    return generate_locked(&run, changed || backend != folder->backend ||
                                     !cJSON_Compare(cJSON_Parse(before), folder->defines, true));
}
