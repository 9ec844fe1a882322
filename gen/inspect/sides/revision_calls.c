// A revision of a project that is built through the nvcc wrapper: each call again, on the snapshot's files.
#include "inspect/sides/revision.h"

#include "adopt/wrapper/wrapper.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "inspect/sides/build_files.h"
#include "inspect/sides/cubins.h"
#include "inspect/sides/parallel.h"

#include <string.h>

typedef struct {
    const Layout *layout;
    Units calls;
} Repeats;

// With the absolute paths below `folder` turned into the snapshot's.
static const char *moved_below(const Snapshot *snapshot, const char *folder, const char *word)
{
    const size_t size = strlen(folder);
    Buffer moved = {0};
    for (const char *at = strstr(word, folder); at; at = strstr(word, folder)) {
        buffer_add_bytes(&moved, word, (size_t)(at - word));
        if (strchr("/,:\" ", at[size]) && !memchr(word, '/', (size_t)(at - word)))
            buffer_add(&moved, snapshot->prefix);
        buffer_add(&moved, folder);
        const size_t rest = strcspn(at + size, ",: ");
        buffer_add_bytes(&moved, at + size, rest);
        word = at + size + rest;
    }
    buffer_add(&moved, word);
    return buffer_text(&moved);
}

static const char *in_snapshot(const Revision *revision, const char *word)
{
    const Snapshot *snapshot = &revision->snapshot;
    const char *build = revision->generated.folder;
    word = moved_below(snapshot, snapshot->top, word);
    return build ? moved_below(snapshot, build, word) : word;
}

// The call for this source alone, which writes no depfile.
static Unit call_in_snapshot(const Revision *revision, const Unit *unit, NvccArgs args)
{
    const Snapshot *snapshot = &revision->snapshot;
    Unit call = {.source = unit->source, .target = unit->target, .call.argv = LIST(unit->call.argv.items[0])};
    EACH (arg, args) {
        const bool names_tool_or_text = arg->role == NVCC_DEFINE || arg->role == NVCC_CCBIN;
        if (arg->role == NVCC_INPUT && !str_equal(path_argument(arg->value), unit->source))
            continue;
        EACH (word, arg->words)
            ADD(&call.call.argv, names_tool_or_text ? *word : in_snapshot(revision, *word));
    }
    // So that __FILE__ is as in the checkout.
    if (strstr(list_join(call.call.argv, " "), snapshot->prefix))
        ADD(&call.call.argv, "-Xcompiler", str_format("-fmacro-prefix-map=%s=", snapshot->prefix));
    EACH (setting, unit->call.environment) {
        if (str_starts(*setting, "NVCC_PREPEND_FLAGS=") || str_starts(*setting, "NVCC_APPEND_FLAGS="))
            continue;
        const bool names_programs = str_starts(*setting, "PATH=") || str_starts(*setting, "NVCC_CCBIN=");
        ADD(&call.call.environment, names_programs ? *setting : in_snapshot(revision, *setting));
    }
    return call;
}

static const char *result_path(const Layout *layout, const Unit *call)
{
    return layout_in_state(layout, str_concat("sides/unit-", hash_name(unit_identity(call))));
}

static bool repeat(size_t index, const void *context)
{
    const Repeats *repeats = context;
    const Unit *call = &repeats->calls.items[index];
    Units made = {0};
    if (!wrapper_repeat(repeats->layout, call, &made))
        return false;
    if (made.count != 1)
        return fail("cannot repeat the call that compiles %s", call->source);
    return file_replace(result_path(repeats->layout, call), bytes_of(unit_json(made.items)));
}

static bool compile(Revision *revision, Units calls)
{
    const Layout *own = &revision->scope->workspace->folder.layout;
    const char *root = snapshot_path(&revision->snapshot, own->root);
    Workspace *copy = revision->copy;
    if (!folder_make(root))
        return false;
    FOLDER_VISIT(visit, root);
    if (!visit.is_inside)
        return false;
    *copy = (Workspace){.start = root};
    copy->folder.layout = layout_for_wrapper(root, snapshot_path(&revision->snapshot, own->build));
    const Layout *layout = &copy->folder.layout;
    if (!in_parallel(calls.count, repeat, &(Repeats){layout, calls}))
        return false;
    EACH (call, calls) {
        Unit unit;
        if (!unit_parse(bytes_of(str_or(file_text(result_path(layout, call)), "")), &unit))
            return fail("cannot read what has been compiled of %s", call->source);
        PUSH(&copy->units, unit);
    }
    revision->made = cubins_list(&(SideScope){copy, copy->units, .arch = revision->scope->arch});
    if (!cubins_assemble(revision->made, PTX_PINNED))
        return false;
    // From here on they go by the checkout's names.
    for (size_t i = 0; i < calls.count; i++) {
        copy->units.items[i].source = calls.items[i].source;
        copy->units.items[i].target = calls.items[i].target;
    }
    return true;
}

static bool check_can_repeat(const Unit *unit)
{
    if (unit->call.argv.count && !unit->frozen && unit->ptxas.count == unit->cubins.count)
        return true;
    return fail("under the nvcc wrapper, %s cannot be compiled on the side: %s", unit->source,
                str_or(unit->frozen, "the wrapper has not made its PTX")) ||
           hint("build the revision, and compare the programs with `cuninja diff OLD NEW`");
}

static bool has_source(const Revision *revision, const Unit *unit)
{
    const Snapshot *snapshot = &revision->snapshot;
    const char *source = path_join(revision->scope->workspace->folder.layout.root, unit->source);
    return !path_below(source, snapshot->top) || file_exists(snapshot_path(snapshot, source));
}

bool revision_build_calls(Revision *revision)
{
    const SideScope *scope = revision->scope;
    BuildChanges changes;
    if (!build_changes_find(revision, &changes))
        return false;
    Units calls = {0};
    Map seen = {0};
    EACH (unit, scope->units) {
        const bool is_gone = unit->source && !file_exists(unit->source);
        if (!unit->source || !has_source(revision, unit) || (is_gone && !scope->wants_removed))
            continue;
        map_add(&seen, unit->source);
        EarlierCall earlier;
        if (!build_changes_apply(&changes, unit, &earlier))
            return false;
        if (!earlier.is_built)
            continue;
        const bool is_same = !is_gone && !earlier.differs && revision_has_same_files(revision, unit);
        if (is_same)
            map_add(&revision->same, unit_identity(unit));
        else if (check_can_repeat(unit))
            PUSH(&calls, call_in_snapshot(revision, unit, earlier.args));
        else
            return false;
    }
    const RemovedCalls removed = scope->wants_removed ? build_changes_removed(&changes) : (RemovedCalls){0};
    EACH (call, removed)
        if (!map_get(&seen, call->unit.source))
            PUSH(&calls, call_in_snapshot(revision, &call->unit, call->args));
    return compile(revision, calls);
}
