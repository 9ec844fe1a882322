#include "inspect/verify/saved_launches.h"

#include "base/file.h"
#include "base/path.h"
#include "formats/binary/demangle.h"
#include "formats/ptx/kernel_name.h"
#include "inspect/replay/replayer.h"
#include "inspect/sides/cubins.h"
#include "run/draft/drafts.h"

typedef struct {
    const Workspace *workspace;
    const char *path, *symbol;
    unsigned gpu;
    CaptureNote note;
    KernelPair pair;
} SavedLaunch;

typedef VEC(SavedLaunch) SavedLaunches;

// One that cannot be read has no symbol, and is known by its file's name.
static void add_folder(const Workspace *workspace, SavedLaunches *all)
{
    const char *folder = captures_folder(workspace);
    const StrList names = folder_names(folder);
    EACH (name, names) {
        Capture capture = {0};
        if (!str_ends(*name, CAPTURE_EXTENSION))
            continue;
        PUSH(all, {workspace, .path = path_join(folder, *name)});
        LAST(*all).symbol =
            capture_open(LAST(*all).path, &capture) ? capture.symbol : path_stem(path_stem(*name));
        capture_close(&capture);
    }
}

static bool read_saved(SavedLaunch *saved)
{
    Capture capture = {0};
    const bool ok =
        capture_open(saved->path, &capture) && capture_note_read(saved->path, &capture, &saved->note);
    saved->gpu = capture.launch.arch;
    capture_close(&capture);
    return ok;
}

static bool choose_saved(const Session *session, SavedLaunches *chosen)
{
    const char *name = session->request->query.kernel;
    SavedLaunches all = {0};
    StrList symbols = {0};
    EACH (workspace, session->workspaces)
        add_folder(*workspace, &all);
    EACH (saved, all)
        ADD(&symbols, saved->symbol);
    const NameMatch best = name ? names_match(symbols, name) : MATCH_NONE;
    EACH (saved, all) {
        if (name && (best == MATCH_NONE || name_match(saved->symbol, name) != best))
            continue;
        if (!read_saved(saved))
            return false;
        PUSH(chosen, *saved);
    }
    return chosen->count || fail("there is no saved launch%s%s", name ? " of " : "", str_or(name, "")) ||
           hint("`cuninja capture --kernel %s -- COMMAND` saves one", str_or(name, "NAME"));
}

static Units units_for(const SavedLaunch *saved)
{
    Units units = {0};
    EACH (unit, saved->workspace->units)
        if (str_equal(unit_identity(unit), saved->note.unit))
            PUSH(&units, *unit);
    if (!units.count || !units.items->relocatable)
        return units;
    // It may call their functions.
    const char *target = units.items->target;
    EACH (unit, saved->workspace->units)
        if (unit->relocatable && unit->source && !str_equal(unit_identity(unit), saved->note.unit) &&
            (str_equal(unit->target, target) || !str_equal(unit->target_type, "executable")))
            PUSH(&units, *unit);
    return units;
}

StrList saved_launch_cubins(const Workspace *workspace)
{
    SavedLaunches all = {0};
    StrList cubins = {0};
    add_folder(workspace, &all);
    EACH (saved, all) {
        const Units units = read_saved(saved) ? units_for(saved) : (Units){0};
        EACH (unit, units)
            EACH (cubin, unit->cubins)
                if (str_equal(cubin->arch, best_arch(unit, saved->gpu)))
                    list_add_unique(&cubins, path_join(workspace->folder.layout.root, cubin->path));
    }
    return cubins;
}

static bool refuse_stale(const SavedLaunch *saved, const char *why)
{
    return fail("the capture of %s is stale: %s", demangle(saved->symbol), why) ||
           hint("`cuninja capture --kernel %s -- COMMAND` makes a new one; or delete %s",
                plain_name(saved->symbol), workspace_shown(saved->workspace, saved->path));
}

static const char *why_gone(const SavedLaunch *saved, const PairSearch *search)
{
    EACH (symbol, search->known)
        if (str_equal(plain_name(*symbol), plain_name(saved->symbol)))
            return str_format("the kernel has other parameters now: %s", demangle(*symbol));
    if (search->unfit.count)
        return str_format("it is from an sm_%u, for which the build has no machine code", saved->gpu);
    return "the build no longer has this kernel";
}

static bool add_saved(Session *session, SavedLaunch *saved, KernelChoice choice, ReplayJob *job,
                      Results *refused)
{
    const ImageScope scope = {saved->workspace, units_for(saved), saved->gpu, session->scratch};
    PairSearch search = {0};
    session->gpu = saved->gpu;
    FOLDER_VISIT(visit, saved->workspace->folder.layout.root);
    if (!visit.is_inside ||
        !kernel_pairs_find(&scope, (PairQuery){session->request->side, choice, saved->symbol}, &search))
        return false;
    const KernelPair *pair = search.pairs.items;
    if (!pair || !str_equal(pair->symbol, saved->symbol))
        return refuse_stale(saved, why_gone(saved, &search));
    if (!parameters_agree(saved->note.parameters, pair->code[VERSION_YOURS].parameters))
        return refuse_stale(saved, "the kernel has other parameters now");
    saved->pair = *pair;
    if (session_add_launch(session, pair, saved->path, saved->note.unchanged, job))
        return true;
    if (refused)
        PUSH(refused, result_new(saved->symbol, OUTCOME_UNCHECKED, error_as_reason()));
    return refused;
}

static bool prepare_job(Session *session, KernelChoice choice, SavedLaunches *chosen, ReplayJob *job,
                        Results *refused)
{
    if (!choose_saved(session, chosen))
        return false;
    EACH (saved, *chosen)
        if (!add_saved(session, saved, choice, job, refused))
            return false;
    session_check_types(session, job);
    return true;
}

static void note_gains(Side side, SavedLaunches launches, Results results)
{
    EACH (saved, launches)
        EACH (result, results) {
            const cJSON *ratio = json_get(json_get(*result, "timing"), "ratio");
            if (ratio && str_equal(json_string(*result, "symbol"), saved->symbol))
                (void)pair_note_gain(&saved->pair, side, results, 1 / ratio->valuedouble);
        }
}

// Code that is compared with itself proves nothing, but does no harm beside a kernel that has changed.
static void mark_unchanged(Side side, SavedLaunches launches, Results results)
{
    const char *same =
        str_format("is the same as in %s%s", side_title(side),
                   side.kind == SIDE_REVISION ? "" : "; for a change of the source, use --against HEAD");
    bool has_changed = false;
    EACH (saved, launches)
        has_changed = has_changed || saved->pair.is_changed;
    EACH (saved, launches)
        if (has_changed && !saved->pair.is_changed)
            note("%s %s", plain_name(saved->symbol), same);
    EACH (result, results)
        if (!has_changed)
            result_worsen(*result, OUTCOME_UNCHECKED, str_concat("it ", same));
}

bool replay_saved(const VerifyRequest *request, Results *results)
{
    Session session;
    SavedLaunches chosen = {0};
    ReplayJob job = {.mode = REPLAY_CHECK_AND_TIME};
    const bool ok = session_open(&session, request) &&
                    prepare_job(&session, CHOOSE_ANY, &chosen, &job, results) &&
                    replayer_run(job, session.scratch, results);
    if (ok) {
        mark_unchanged(request->side, chosen, *results);
        note_gains(request->side, chosen, *results);
    }
    session_close(&session);
    return ok;
}

static bool build_saved(const VerifyRequest *request)
{
    Session session;
    const bool ok = session_open(&session, request) &&
                    prepare_job(&session, CHOOSE_ANY, &(SavedLaunches){0}, &(ReplayJob){0}, &(Results){0});
    session_close(&session);
    return ok;
}

bool replay_saved_from_draft(const VerifyRequest *request, Results *results, ResultsViewer *show,
                             const void *context)
{
    const int log = draft_log_open();
    const bool ok = log >= 0 && drafts_allow(log) && replay_saved(request, results);
    drafts_forbid();
    if (!ok)
        return false;
    show(*results, context);
    if (!drafts_pending(log))
        return true;
    note("that was a draft; the whole compile follows");
    if (!build_saved(request))
        return false;
    const StrList differing = drafts_settle(log);
    note("%s", drafts_verdict(differing));
    if (!differing.count)
        return true;
    *results = (Results){0};
    if (!replay_saved(request, results))
        return false;
    show(*results, context);
    return true;
}

bool replay_saved_under(const VerifyRequest *request, StrList tool, OutputMode mode, ProcessResult *process)
{
    Session session;
    ReplayJob job = {0};
    const bool ok = session_open(&session, request) &&
                    prepare_job(&session, CHOOSE_ANY_ALONE, &(SavedLaunches){0}, &job, NULL) &&
                    replayer_run_under(job, tool, mode, session.scratch, process);
    session_close(&session);
    return ok;
}
