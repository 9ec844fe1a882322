#include "adopt/wrapper/review.h"

#include "adopt/wrapper/call.h"
#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/prune.h"
#include "adopt/wrapper/search.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "edits/guard/delivery.h"
#include "edits/guard/editable.h"
#include "edits/guard/reach.h"
#include "edits/pins/orphans.h"
#include "model/unit/manifest.h"

// One compile that the wrapper has made. Paths are real.
typedef struct {
    Layout layout;
    const Unit *unit;
    const char *source, *output;
    Origin origin;
    MissingPart missing;
} Compile;

typedef VEC(Compile) Compiles;

typedef struct {
    StrList problems, fixes;
} Findings;

// Where to look: the working folder, any other that the command names, and what its last runs have shown.
static Found search_around(StrList command)
{
    Found found = {0};
    search_below(".", &found);
    if (environment_get("CUNINJA_DIR"))
        search_below(environment_get("CUNINJA_DIR"), &found);
    for (size_t i = 1; i < command.count; i++) {
        const char *folder = path_real(command.items[i]);
        if (file_info(folder).is_folder && !path_below(folder, path_cwd()) && search_is_project(folder))
            search_below(folder, &found);
    }
    const StrList tops = search_tops(path_cwd());
    EACH (top, tops) {
        search_add(path_join(*top, STATE_FOLDER), &found);
        if (file_info(path_join(*top, PINS_FOLDER)).is_folder)
            list_add_unique(&found.pin_folders, path_join(*top, PINS_FOLDER));
    }
    const StrList known = history_folders();
    EACH (folder, known)
        search_add(*folder, &found);
    return found;
}

// A file that is the compiler's again counts too, if the output may still have its edit.
static bool may_lack_something(const Compile *compile)
{
    const Unit *unit = compile->unit;
    const int64_t date = compile->origin.date ? compile->origin.date : file_info(unit->delivered).modified;
    EACH (ptx, unit->ptx)
        if (file_info(ptx->path).modified > date || !store_is_pristine(&compile->layout, ptx->path) ||
            unit_pins(&(PinSearch){.layout = &compile->layout}, unit, ptx->arch).count)
            return true;
    return false;
}

// What has become of an output in the build that compiled it is that build's doing.
static void note_outcome(Compile *compile)
{
    const Unit *unit = compile->unit;
    // A failure only leaves the review with less to go by.
    if (!file_exists(unit->delivered)) {
        compile->origin.is_intermediate = true;
        (void)history_note_intermediate(unit);
    } else if (!unit->object && !delivery_is_intact(unit)) {
        (void)delivery_note(unit);
    }
}

static bool is_of_this_command(const Compile *compile)
{
    return str_equal(compile->origin.command, history_command());
}

// Those that this command has made `since` then get their outcome noted.
static Compiles compiles_in(StrList folders, int64_t since)
{
    Compiles compiles = {0};
    EACH (folder, folders) {
        const Layout layout = wrapper_layout_at(*folder);
        const Units units = folder_enter(layout.root) ? manifest_read(&layout, NULL) : (Units){0};
        EACH (unit, units) {
            if (!unit->source || !unit->delivered || !file_exists(unit->source))
                continue;
            Compile compile = {
                layout, unit, path_real(unit->source), path_real(unit->delivered), history_origin(unit), {0}};
            if (compile.origin.date >= since && is_of_this_command(&compile))
                note_outcome(&compile);
            if (!unit->frozen && may_lack_something(&compile))
                compile.missing = reach_missing_part(&layout, unit);
            PUSH(&compiles, compile);
        }
    }
    return compiles;
}

static bool is_known(Compiles compiles, const char *source)
{
    EACH (compile, compiles)
        if (str_equal(compile->source, source))
            return true;
    return false;
}

static PlainOutputs find_plain_outputs(const Found *found, Compiles compiles, int64_t since)
{
    const PinnedSources sources =
        wrapper_uses_pins() ? pinned_sources(found->pin_folders) : (PinnedSources){0};
    EACH (source, sources)
        source->is_known = is_known(compiles, source->path);
    return plain_outputs(sources, found->searched, since);
}

bool review_before(StrList command, Review *review)
{
    *review = (Review){.command = command, .start = path_cwd()};
    if (!history_start_command(command))
        return false;
    const Found found = search_around(command);
    const Compiles compiles = compiles_in(found.folders, INT64_MAX);
    EACH (compile, compiles)
        if (compile->missing.what && folder_enter(compile->layout.root))
            remake_unit(&review->remake, &compile->layout, compile->unit);
    review->plain = find_plain_outputs(&found, compiles, 0);
    // PTX is text, and may be a person's work.
    EACH (output, review->plain)
        if (!str_ends(output->path, ".ptx"))
            remake_file(&review->remake, output->path);
    review->date = file_clock_tick();
    return folder_enter(review->start);
}

static const char *shown(const Review *review, const char *path)
{
    return path_local(review->start, path_join(path_cwd(), path));
}

// Whether this command has gone on to compile the source to another output.
static bool is_superseded(const Compile *old, Compiles compiles)
{
    EACH (other, compiles)
        if (str_equal(other->source, old->source) && is_of_this_command(other) && !other->missing.what &&
            other->origin.date > old->origin.date)
            return true;
    return false;
}

// Whether it has made the same output through another of the wrapper's folders, as CUNINJA_DIR may ask.
static bool is_taken_over(const Compile *old, Compiles compiles)
{
    EACH (other, compiles)
        if (str_equal(other->output, old->output) && is_of_this_command(other) &&
            other->origin.date > old->origin.date)
            return true;
    return false;
}

// The file that holds the old device code; NULL if the build has left none.
static const char *holder_of(const Review *review, const Compile *compile)
{
    const Unit *unit = compile->unit;
    if (file_exists(unit->delivered))
        return shown(review, unit->delivered);
    if (!is_of_this_command(compile))
        return NULL;
    const StrList links = history_links_of(&compile->layout, unit->target);
    EACH (link, links)
        if (file_exists(*link))
            return shown(review, *link);
    if (compile->origin.is_intermediate)
        return str_format("what was made of %s", shown(review, unit->delivered));
    return NULL;
}

static const char *fix_for(const Review *review, const Compile *compile, bool is_rewritten)
{
    const Unit *unit = compile->unit;
    const char *output = shell_quote(shown(review, unit->delivered));
    if (is_rewritten)
        return str_format("%s did not come from the nvcc wrapper: have the build call nvcc, and keep the "
                          "environment that `cuninja exec` gives it",
                          output);
    if (file_exists(unit->delivered))
        return str_format(
            "the build did not compile it again: run `rm %s`, or clean the build, and build again", output);
    return str_format(
        "the build did not compile it again: run `touch %s`, or clean the build, and build again",
        shell_quote(shown(review, unit->source)));
}

static void judge(const Review *review, const Compile *compile, Compiles compiles, Findings *findings)
{
    const Unit *unit = compile->unit;
    const char *holder = holder_of(review, compile);
    if (!holder || is_taken_over(compile, compiles))
        return;
    const char *problem = str_format("%s lacks %s of %s %s", holder, compile->missing.what,
                                     shown(review, unit->source), compile->missing.arch);
    const bool is_rewritten = file_info(unit->delivered).modified >= review->date;
    const bool is_for_another = !is_of_this_command(compile) || is_superseded(compile, compiles);
    // Make, Ninja and Cargo remake what is out of date, if the command asks for it at all.
    const bool is_unasked = compile->origin.builder != BUILDER_UNKNOWN && may_be_replaced(unit);
    if (is_for_another && !is_rewritten && (is_unasked || !file_exists(unit->delivered))) {
        note("this command did not build %s, which lacks %s of %s", holder, compile->missing.what,
             shown(review, unit->source));
        return;
    }
    ADD(&findings->problems, problem);
    ADD(&findings->fixes, fix_for(review, compile, is_rewritten && !delivery_is_intact(unit)));
}

static void judge_plain_outputs(const Review *review, PlainOutputs outputs, Compiles compiles,
                                Findings *findings)
{
    EACH (output, outputs) {
        const bool is_new = file_info(output->path).modified >= review->date;
        if (!file_exists(output->path) || is_known(compiles, output->source->path))
            continue;
        const char *path = path_local(review->start, output->path);
        ADD(&findings->problems,
            str_format("%s lacks the pins of %s, which has not been through the nvcc wrapper", path,
                       path_local(review->start, output->source->path)));
        if (is_new)
            ADD(&findings->fixes,
                "have the build call nvcc, and keep the environment that `cuninja exec` gives "
                "it; CUNINJA_PINS=false leaves the pins out");
        else
            ADD(&findings->fixes,
                str_format("run `rm %s`, or clean the build, and build again", shell_quote(path)));
    }
}

static bool report(const Findings *findings)
{
    if (!findings->problems.count)
        return true;
    fail("the command passed, but %s", list_join(list_unique(findings->problems), ",\n  and "));
    const StrList fixes = list_unique(findings->fixes);
    EACH (fix, fixes)
        hint("%s", *fix);
    return false;
}

bool review_after(const Review *review, bool has_passed)
{
    remake_restore(&review->remake);
    if (!has_passed)
        return true;
    const Found found = search_around(review->command);
    EACH (folder, found.folders) {
        const Layout layout = wrapper_layout_at(*folder);
        if (!folder_enter(layout.root))
            continue;
        // Tidying up must not fail a build that has passed.
        (void)wrapper_prune(&layout);
        if (!orphans_refuse_lost(&layout, orphans_of_build(&layout)))
            return false;
    }
    const Compiles compiles = compiles_in(found.folders, review->date);
    Findings findings = {0};
    EACH (compile, compiles)
        if (compile->missing.what && folder_enter(compile->layout.root))
            judge(review, compile, compiles, &findings);
    judge_plain_outputs(review, review->plain, compiles, &findings);
    judge_plain_outputs(review, find_plain_outputs(&found, compiles, review->date), compiles, &findings);
    return report(&findings);
}
