#include "run/folder/rules.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "model/unit/manifest.h"
#include "model/unit/products.h"
#include "rules/emit/emit.h"
#include "rules/fresh/audit.h"
#include "rules/fresh/record.h"
#include "rules/fresh/version.h"
#include "rules/graph/targets.h"
#include "rules/package/contents.h"
#include "rules/resolve/resolve.h"
#include "run/folder/ignore.h"
#include "run/step/generated.h"

#include <string.h>
#include <unistd.h>

static StrList rule_files(const Layout *layout, const Backend *backend)
{
    const StrList paths = list_split(backend->rule_files, " ");
    EACH (path, paths)
        *path = layout_in_build(layout, *path);
    return paths;
}

static bool is_ours(const char *path, const char *mark)
{
    Bytes start;
    if (!file_read_start(path, strlen(mark), &start))
        return !file_exists(path);
    // An empty file has nothing to lose.
    return !start.size || bytes_are(start, mark);
}

static bool check_ours(const char *path, const char *mark)
{
    return is_ours(path, mark) || fail("%s is there already, and cuninja did not write it", path) ||
           hint("move it away, or choose another build folder with -B");
}

bool rules_check_ours(const BuildFolder *folder)
{
    const StrList paths = rule_files(&folder->layout, folder->backend);
    EACH (path, paths)
        if (!check_ours(*path, RULES_MARK))
            return false;
    return check_ours(layout_in_build(&folder->layout, "compile_commands.json"), COMPILE_COMMANDS_MARK);
}

StrList rules_inputs(const Layout *layout, StrList paths)
{
    StrList inputs = {0};
    EACH (path, paths) {
        const bool is_own_folder = layout_holds(layout, *path) && file_info(*path).is_folder;
        if (!is_own_folder)
            ADD(&inputs, layout_path(layout, *path));
    }
    return list_unique(inputs);
}

// Another back end's records know nothing of what has been built since it last ran.
static bool remove_other_backends(const BuildFolder *folder)
{
    const Layout *layout = &folder->layout;
    for (const Backend *other = backends; other < backends + BACKEND_COUNT; other++) {
        const StrList paths = rule_files(layout, other);
        EACH (path, paths) {
            if (other == folder->backend || !file_exists(*path) || !is_ours(*path, RULES_MARK))
                continue;
            if (!audit_forget_all(layout) ||
                (other->log && !file_remove(layout_in_build(layout, other->log))) || !file_remove(*path))
                return false;
        }
    }
    return true;
}

static bool remove_unused_arguments(const Graph *graph)
{
    Map used = {0};
    EACH (file, graph->files)
        map_add(&used, file->path);
    const char *folder = layout_in_state(graph->layout, "arguments");
    const StrList names = folder_names(folder);
    EACH (name, names) {
        const char *path = str_format("%s/%s", folder, *name);
        if (!map_get(&used, path) && !file_remove(path))
            return false;
    }
    return true;
}

static StrList command_outputs(const Resolved *resolved)
{
    StrList outputs = {0};
    EACH (target, resolved->targets)
        if (target_is_generator(target->target))
            list_extend(&outputs, target->target->outputs);
    return outputs;
}

// A generated header that no rule makes any more would still be found, which it is not in a clean build.
static bool remove_abandoned_outputs(const Resolved *resolved)
{
    const Layout *layout = resolved->layout;
    Map made = {0};
    EACH (target, resolved->targets)
        EACH (output, target->target->outputs)
            map_add(&made, *output);
    const char *list = layout_in_state(layout, "command-outputs");
    const Record last = record_read(list);
    EACH (seen, last.seen) {
        const char *path = layout_in_build(layout, seen->name);
        if (!map_get(&made, path) && !generated_withdraw(layout, path))
            return false;
    }
    // What a command writes among the sources may have been committed since.
    Record next = {.command = "gen"};
    const StrList outputs = command_outputs(resolved);
    EACH (output, outputs) {
        const char *name = path_below(*output, layout->build_from_root);
        if (name)
            PUSH(&next.seen, {SEEN_TARGET, name, "-"});
    }
    return next.seen.count ? record_write(list, &next) : file_remove(list);
}

static bool write_files(Emitted files, StrList *written)
{
    EACH (file, files) {
        if (!file_update(file->path, bytes_of(file->content)))
            return false;
        ADD(written, file->path);
    }
    return true;
}

bool rules_write(const BuildFolder *folder, const Resolved *resolved, bool restarts, StrList *written)
{
    const Layout *layout = &folder->layout;
    const Graph graph = graph_of(resolved);
    Emitted files = {0};
    Emitted rules = {0};
    // Should one of gen's own files be deleted, the next build gets it back.
    *written = LIST(build_folder_file(layout), manifest_path(layout, "project"), products_path(layout));
    const Subprojects *subprojects = resolved_subprojects(resolved);
    if (subprojects->count)
        ADD(written, subproject_roots_path(layout));
    const InstallPlan plan = install_contents(resolved);
    if (plan.entries.count)
        ADD(written, install_plan_path(layout));
    StrList watched = list_copy(*written);
    list_extend(&watched, resolved->watched);
    EACH (file, graph.files) {
        PUSH(&files, *file);
        ADD(&watched, file->path);
    }
    EACH (path, watched)
        *path = layout_from_build(layout, *path);
    const EmitInput input = emit_input(&graph, program_self(), list_unique(watched));
    if (!folder->backend->emit(&input, &rules))
        return false;
    // Without its record, a gen that is cut short is run again.
    if (!file_remove(layout_rules_record(layout)) || !build_folder_save(folder) ||
        !manifest_write(layout, "project", resolved_units(resolved)) ||
        !subproject_roots_write(layout, subprojects) || !install_plan_write(layout, &plan) ||
        !products_write(layout, resolved_products(resolved)) || !remove_other_backends(folder))
        return false;
    if (!folder_take_this_version(layout) || !remove_abandoned_outputs(resolved))
        return false;
    if (emit_made_inputs(&input).count && !file_remove(layout_in_state(layout, AUDITED_RULES)))
        return false;
    // Only now, in the memory that the manifest has left.
    emit_compile_commands(&graph, &files);
    emit_outputs(&graph, &files);
    emit_steps(&input, &files);
    if (!write_files(files, written) || !write_files(rules, written) || !audit_forget_unlisted(layout) ||
        !audit_expect(layout, command_outputs(resolved)) || !ignore_outputs(&graph, *written))
        return false;
    const bool needs_new_date = restarts || folder->backend->audits_when_read;
    return remove_unused_arguments(&graph) && (!needs_new_date || file_touch(LAST(rules).path));
}

bool rules_check_version(const Layout *layout, const char *version)
{
    return str_equal(version, RULES_VERSION) || file_touch(build_folder_file(layout));
}
