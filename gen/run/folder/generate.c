#include "run/folder/generate.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/program.h"
#include "model/project/document.h"
#include "model/unit/setup.h"
#include "rules/emit/emit.h"
#include "rules/fresh/audit.h"
#include "rules/fresh/progress.h"
#include "rules/fresh/up_to_date.h"
#include "rules/resolve/resolve.h"
#include "run/folder/build_folder.h"
#include "run/folder/ignore.h"
#include "run/folder/rules.h"

#include <unistd.h>

typedef struct {
    GenMode mode;
    BuildFolder *folder;
    const char *shown_path;
    StrList fresh; // the names set on this command line
    bool restarts; // the back end must read the rules again, even if they are the same
} Gen;

static bool resolve_description(const Gen *gen, Scope *scope, Resolved *resolved)
{
    BuildFolder *folder = gen->folder;
    Toolchain *toolchain = NEW(Toolchain);
    Project *project = NEW(Project);
    if (!scope_declare(scope, folder->defines, gen->fresh) ||
        !tools_choose(scope, folder->defines, layout_in_state(&folder->layout, "plans"), toolchain))
        return false;
    scope->cuda = toolchain->version;
    scope->install = folder->install;
    scope->toolchain = toolchain;
    scope->native = &folder->native;
    return project_resolve(scope, folder->defines, gen->fresh, project) &&
           resolve(scope, project, toolchain, &folder->native, resolved);
}

// Rules name the program that wrote them.
static const char *program_fingerprint(void)
{
    return hash_name(program_self());
}

// For rules that each build must write anew, but only once: new rules restart the build.
static const char *this_build_fingerprint(void)
{
    return hash_name(str_concat(program_fingerprint(), build_id()));
}

static bool rules_are_current(const Layout *layout)
{
    const char *record = layout_rules_record(layout);
    return !must_run(layout, record, program_fingerprint()) ||
           !must_run(layout, record, this_build_fingerprint());
}

static bool read_description(const Gen *gen, Document *document)
{
    return document_read(gen->folder->description, gen->shown_path, document) && document_validate(document);
}

static bool resolve_once(const Gen *gen, cJSON *vars, Tracker *tracker, Resolved *resolved)
{
    const Layout *layout = &gen->folder->layout;
    const StrList known = LIST(layout_path(layout, gen->folder->description), program_self());
    Document *document = NEW(Document);
    if (!tracker_start(tracker))
        return false;
    tracker_will_read(tracker, known);
    // The build folder may have been made in it this very moment.
    tracker_may_read(tracker, ".");
    // New rules restart the build. Were the "always" commands to run again, one like `date` would never let
    // it begin.
    const bool has_run_always = tracker->tries > 1 || str_equal(json_string(vars, "build"), build_id());
    Scope scope = {document, layout, json_section(vars, "outputs"), .repeat_always = !has_run_always};
    *resolved =
        (Resolved){layout, .with_exports = gen->folder->backend->is_includable, .watched = list_copy(known)};
    if (!read_description(gen, document) || !resolve_description(gen, &scope, resolved))
        return false;
    resolved->watched = rules_inputs(layout, resolved->watched);
    tracker_add(tracker, SEEN_INPUT, resolved->watched);
    if (scope.has_probes)
        tracker_add(tracker, SEEN_VARIABLE, list_split(PROBE_VARIABLES, " "));
    return true;
}

static void add_launchers(const Planner *planner, Record *record)
{
    EACH (wrapper, planner->wrappers)
        PUSH(&record->seen, {SEEN_WRAPPER, *wrapper, map_get(&planner->identities, *wrapper)});
}

static bool regenerate(const Gen *gen)
{
    enum { MOST_TRIES = 3 };
    const Layout *layout = &gen->folder->layout;
    if (!ignore_state(layout))
        return false;
    const char *vars_path = layout_in_state(layout, "vars.json");
    cJSON *vars = json_load(vars_path);
    if (gen->mode == GEN_EXPLICIT || !cJSON_IsObject(vars))
        vars = cJSON_CreateObject();
    // Or an input that was written a moment ago would seem to have changed during the first try.
    file_clock_tick();
    Tracker tracker = tracker_open(layout, layout_rules_record(layout));
    Resolved resolved = {0};
    bool is_settled = false;
    do {
        if (!resolve_once(gen, vars, &tracker, &resolved))
            return false;
        is_settled = !tracker_finish(&tracker);
    } while (!is_settled && tracker.tries < MOST_TRIES);
    const bool restarts_build = gen->mode != GEN_EXPLICIT && resolved.always_regenerate;
    json_set_string(vars, "build", restarts_build ? build_id() : NULL);
    StrList written = {0};
    if (!file_update(vars_path, bytes_of(json_text(vars))) ||
        !rules_write(gen->folder, &resolved, gen->restarts, &written))
        return false;
    tracker_add(&tracker, SEEN_OUTPUT, written);
    add_launchers(&resolved.toolchain->planner, &tracker.next);
    if (is_settled && !resolved.always_regenerate)
        return tracker_save(&tracker, program_fingerprint());
    if (!is_settled)
        tracker.next = (Record){0};
    return gen->mode == GEN_EXPLICIT || tracker_save(&tracker, this_build_fingerprint());
}

static bool locate(const GenRequest *request, Gen *gen, bool *moved)
{
    BuildFolder *folder = gen->folder;
    if (!folder->description && gen->mode == GEN_FROM_RULES)
        return fail("the build folder has lost its record of the description") || hint("run `cuninja gen`");
    const char *given = request->description;
    if (!given && !folder->description)
        given = "cuninja.json";
    const char *description = folder->description;
    if (given)
        description = path_join(path_real(path_folder(given)), path_name(given));
    *moved = !str_equal(description, folder->description);
    folder->description = description;
    folder->layout = layout_for_build(path_folder(description), request->build);
    const char *named = path_join(path_cwd(), request->build);
    if (!str_equal(named, folder->layout.build))
        folder->through_link = path_relative(description, named);
    const char *shown_from = gen->mode == GEN_FROM_RULES ? folder->layout.root : path_cwd();
    gen->shown_path = str_or(given, path_local(shown_from, description));
    if (path_below(folder->layout.root, folder->layout.build))
        return fail("the build folder %s holds the description", request->build) ||
               hint("give it a folder of its own, as in -B build");
    return !str_has_control(str_concat(description, folder->layout.build)) ||
           fail("a build rule cannot carry the control character in the path of the description or the build "
                "folder");
}

static bool update_rules(const Gen *gen, bool is_forced)
{
    const cJSON *own_environment = environment_capture();
    environment_restore(gen->folder->environment);
    const bool ok = (!is_forced && rules_are_current(&gen->folder->layout)) || regenerate(gen);
    environment_restore(own_environment);
    return ok;
}

static bool audit_from_rules(Gen *gen)
{
    const Layout *layout = &gen->folder->layout;
    AuditResult result = {0};
    if (gen->folder->backend->audits_when_read) {
        if (!audit_variables(layout, &gen->restarts))
            return false;
    } else {
        if (!audit(layout, false, &result))
            return false;
        // Ninja has already judged the steps that make gen's inputs.
        gen->restarts = result.has_revoked && !file_exists(layout_in_state(layout, AUDITED_RULES));
    }
    return !gen->restarts || update_rules(gen, true);
}

static bool generate_locked(Gen *gen, bool changed)
{
    const Layout *layout = &gen->folder->layout;
    // A description that cannot be read leaves no build folder behind.
    if (!file_exists(layout->build) && !read_description(gen, &(Document){0}))
        return false;
    if (!folder_enter(layout->root) || !rules_check_ours(gen->folder))
        return false;
    // This folder also tells globs that they are in a build folder.
    const int lock = file_lock(layout_in_state(layout, "steps/gen.lock"));
    if (lock < 0)
        return false;
    changed |= environment_follow_path(gen->folder);
    const bool ok = update_rules(gen, gen->mode == GEN_EXPLICIT || changed) &&
                    (gen->mode != GEN_FROM_RULES || audit_from_rules(gen));
    close(lock);
    return ok;
}

bool generate(const GenRequest *given, GenMode mode, BuildFolder *folder)
{
    Gen gen = {.mode = mode, .folder = folder};
    GenRequest request = *given;
    if (mode == GEN_FROM_RULES)
        request.build = folder_as_called(request.build);
    if (!build_folder_load(request.build, folder))
        return false;
    if (mode == GEN_EXPLICIT || !folder->description) {
        folder->environment = environment_capture();
        folder->native = NULL;
    }
    const bool is_new = !folder->description;
    if (is_new)
        env_flags_take(folder->defines);
    bool changed = false;
    if (!locate(&request, &gen, &changed))
        return false;
    changed |= environment_update(folder->environment);
    if (request.install) {
        changed |= !cJSON_Compare(install_options_json(request.install),
                                  install_options_json(&folder->install), true);
        folder->install = *request.install;
    }
    const char *before = json_text(folder->defines);
    const Backend *backend = folder->backend;
    gen.fresh = defines_apply(folder->defines, request.defines, request.undefines);
    if (mode == GEN_EXPLICIT && !is_new)
        env_flags_note_ignored(folder->defines);
    if (request.backend)
        folder->backend = backend_named(request.backend);
    return generate_locked(&gen, changed || backend != folder->backend ||
                                     !cJSON_Compare(cJSON_Parse(before), folder->defines, true));
}

bool generate_units(const BuildFolder *folder, Units *units)
{
    BuildFolder *copy = NEW(BuildFolder);
    *copy = *folder;
    const Gen gen = {GEN_IF_NEEDED, copy, .shown_path = folder->description};
    cJSON *vars = json_load(layout_in_state(&copy->layout, "vars.json"));
    if (!cJSON_IsObject(vars))
        vars = cJSON_CreateObject();
    Document *document = NEW(Document);
    Scope scope = {document, &copy->layout, json_section(vars, "outputs"), .repeat_always = false};
    Resolved resolved = {.layout = &copy->layout};
    const cJSON *own_environment = environment_capture();
    environment_restore(copy->environment);
    const bool ok = read_description(&gen, document) && resolve_description(&gen, &scope, &resolved);
    environment_restore(own_environment);
    if (!ok)
        return false;
    *units = resolved_units(&resolved);
    EACH (unit, *units)
        if (!unit->cicc.count)
            unit_list_cicc_calls(unit);
    return true;
}

bool audit_for_make(const char *build, RulesState *state)
{
    BuildFolder folder;
    build = folder_as_called(build);
    if (!build_folder_load(build, &folder))
        return false;
    *state = RULES_OUTDATED;
    if (!folder.description || !file_exists(folder.description))
        return true;
    const Layout layout = layout_for_build(path_folder(folder.description), build);
    AuditResult result;
    if (!folder_enter(layout.root) || !audit(&layout, true, &result))
        return false;
    if (!result.is_settled)
        progress_start(&layout);
    if (rules_are_current(&layout))
        *state = result.is_settled ? RULES_SETTLED : RULES_CURRENT;
    return true;
}
