// A build through the nvcc wrapper may have many folders, and a `cuninja ptx` command works on one at a time.
#include "adopt/wrapper/folder.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "workspace/selection.h"
#include "workspace/workspace.h"

// The best last.
typedef enum { FIT_NONE, FIT_ORPHANS, FIT_FILES } FolderMatch;

typedef struct {
    const char *folder;
    FolderMatch fit;
    NameMatch match;
    bool has_work; // an edit or a pin
} FolderCandidate;

typedef VEC(FolderCandidate) FolderCandidates;

static FolderCandidate examine(const Query *query, const char *folder)
{
    Query narrowed = *query;
    narrowed.wrapper = folder;
    narrowed.is_quiet = true;
    FolderCandidate candidate = {.folder = folder};
    Selection selection;
    if (!selection_open(&narrowed, &selection))
        return candidate;
    const OrphanSearch lost = selection_orphans(&selection);
    if (!selection_match_kernel(&selection, lost.orphans))
        return candidate;
    candidate.match = selection.match;
    if (lost.orphans.count || lost.spares.count)
        candidate.fit = FIT_ORPHANS;
    if (selection.files.count)
        candidate.fit = FIT_FILES;
    selection_keep_touched(&selection);
    candidate.has_work = selection.files.count || lost.orphans.count;
    return candidate;
}

static bool names_something(const Query *query)
{
    return query->source || query->kernel || query->target;
}

static int compare(const Query *query, const FolderCandidate *a, const FolderCandidate *b)
{
    if (!names_something(query))
        return 0;
    if (a->match != b->match)
        return a->match > b->match ? 1 : -1;
    if (a->fit != b->fit)
        return a->fit > b->fit ? 1 : -1;
    return 0;
}

static bool best_of(const Query *query, StrList folders, FolderCandidates *best)
{
    EACH (folder, folders) {
        // A workspace enters its root.
        FOLDER_VISIT(visit, ".");
        if (!visit.is_inside)
            return false;
        const FolderCandidate candidate = examine(query, *folder);
        const int order = best->count ? compare(query, &candidate, best->items) : 0;
        if (candidate.fit == FIT_NONE || order < 0)
            continue;
        if (order > 0)
            best->count = 0;
        PUSH(best, candidate);
    }
    return true;
}

static StrList narrow(const Query *query, bool wants_all, FolderCandidates best)
{
    StrList all = {0};
    StrList with_work = {0};
    EACH (candidate, best) {
        // The working folder's own comes before any other build of the same source.
        if (query->source && str_equal(candidate->folder, wrapper_layout().build))
            return LIST(candidate->folder);
        ADD(&all, candidate->folder);
        if (candidate->has_work)
            ADD(&with_work, candidate->folder);
    }
    if (wants_all)
        return all;
    return with_work.count ? with_work : LIST(best.items[0].folder);
}

static bool choose(const Query *query, bool wants_all, StrList *chosen)
{
    const char *source = query->source;
    StrList seen = {0};
    FolderCandidates best = {0};
    const StrList tops = workspace_tops(query, source);
    EACH (top, tops) {
        const StrList folders = workspace_folders_below(query, *top);
        list_extend(&seen, folders);
        // With one folder there is nothing to weigh, unless a better one may lie further out.
        const bool is_last_hope = top == &LAST(tops) && list_unique(seen).count == 1;
        if (!is_last_hope && !best_of(query, folders, &best))
            return false;
        if (best.count)
            break;
    }
    // The command itself says what is wrong with the options.
    if (best.count)
        *chosen = narrow(query, wants_all, best);
    else if (seen.count)
        *chosen = LIST(seen.items[0]);
    return true;
}

static bool refuse_many(const Query *query, StrList folders)
{
    const char *subject = str_or(query->source, "the project");
    fail("%s has edits or pins in more than one build", str_or(query->kernel, subject));
    EACH (folder, folders)
        hint("choose with -B %s", shell_quote(path_local(path_cwd(), *folder)));
    return false;
}

bool folders_choose(const Query *query, bool wants_all, StrList *folders)
{
    return choose(query, wants_all, folders) &&
           (folders->count <= 1 || !query->changes_files || refuse_many(query, *folders));
}
