#include "adopt/wrapper/review.h"

#include "adopt/wrapper/call.h"
#include "adopt/wrapper/compiles.h"
#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/search.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "edits/guard/delivery.h"
#include "edits/guard/editable.h"
#include "edits/guard/hints.h"
#include "edits/pins/orphans.h"

typedef struct {
    StrList problems, fixes;
} ReviewProblems;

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

static bool is_known(WrappedCompiles compiles, const char *source)
{
    EACH (compile, compiles)
        if (str_equal(compile->source, source))
            return true;
    return false;
}

static PlainOutputs find_plain_outputs(const Found *found, WrappedCompiles compiles, int64_t since)
{
    const PinnedSources sources =
        wrapper_uses_pins() ? pinned_sources(found->pin_folders) : (PinnedSources){0};
    EACH (source, sources)
        source->is_known = is_known(compiles, source->path);
    return plain_outputs(sources, found->searched, since);
}

static const char *call_without_output(const WrappedCompile *compile)
{
    return str_replace(list_join(compile->unit->call.argv, "\n"), compile->unit->call.output, "");
}

// The later compile of its source, if the recipe names nvcc's output anew each time, as with mktemp; or NULL.
static const WrappedCompile *successor_of(const WrappedCompile *old, WrappedCompiles compiles)
{
    if (!old->origin.is_intermediate)
        return NULL;
    const WrappedCompile *last = old;
    EACH (other, compiles)
        if (other->origin.is_intermediate && str_equal(other->source, old->source) &&
            str_equal(other->origin.command, old->origin.command) &&
            str_equal(other->origin.target, old->origin.target) && other->origin.date > last->origin.date &&
            str_equal(call_without_output(other), call_without_output(old)) && !other->missing.what)
            last = other;
    return last == old ? NULL : last;
}

// NULL if it has none.
static const char *edited_file(const WrappedCompile *compile)
{
    EACH (ptx, compile->unit->ptx)
        if (editable_path_is_edited(&compile->layout, ptx->path))
            return ptx->path;
    return NULL;
}

// The successor has made the same target with the same pins, so only a hand edit is still of interest.
static bool is_bygone(const WrappedCompile *compile, WrappedCompiles compiles)
{
    return compile->origin.target && successor_of(compile, compiles) && !edited_file(compile);
}

static void remake_compile(Remake *remake, const WrappedCompile *compile, WrappedCompiles compiles)
{
    if (compile->missing.what && !is_bygone(compile, compiles))
        remake_unit(remake, &compile->layout, compile->unit);
    const Links programs = stale_programs(compile, compiles);
    EACH (program, programs)
        remake_program(remake, program->output);
}

bool review_before(StrList command, Review *review)
{
    *review = (Review){.command = command, .start = path_cwd()};
    if (!history_start_command(command))
        return false;
    const Found found = search_around(command);
    const WrappedCompiles compiles = compiles_in(found.folders, INT64_MAX);
    EACH (compile, compiles) {
        FOLDER_VISIT(visit, compile->layout.root);
        if (visit.is_inside)
            remake_compile(&review->remake, compile, compiles);
    }
    review->plain = find_plain_outputs(&found, compiles, 0);
    // PTX is text, and may be a person's work.
    EACH (output, review->plain)
        if (!str_ends(output->path, ".ptx"))
            remake_file(&review->remake, output->path);
    review->date = file_clock_tick();
    return true;
}

static const char *shown(const Review *review, const char *path)
{
    return path_local(review->start, path_join(path_cwd(), path));
}

// Whether this command has gone on to compile the source to another output.
static bool is_superseded(const WrappedCompile *old, WrappedCompiles compiles)
{
    EACH (other, compiles)
        if (str_equal(other->source, old->source) && compile_is_of_this_command(other) &&
            !other->missing.what && other->origin.date > old->origin.date)
            return true;
    return false;
}

// Whether it has made the same output through another of the wrapper's folders, as CUNINJA_DIR may ask.
static bool is_taken_over(const WrappedCompile *old, WrappedCompiles compiles)
{
    EACH (other, compiles)
        if (str_equal(other->output, old->output) && compile_is_of_this_command(other) &&
            other->origin.date > old->origin.date)
            return true;
    return false;
}

// The file that holds the old device code; NULL if the build has left none.
static const char *holder_of(const Review *review, const WrappedCompile *compile)
{
    const Unit *unit = compile->unit;
    if (file_exists(unit->call.output))
        return shown(review, unit->call.output);
    if (!compile_is_of_this_command(compile))
        return NULL;
    const StrList links = history_links_of(&compile->layout, unit->target);
    EACH (link, links)
        if (file_exists(*link))
            return shown(review, *link);
    if (compile->origin.is_intermediate)
        return str_format("what was made of %s", shown(review, unit->call.output));
    return NULL;
}

static const char *fix_for(const Review *review, const WrappedCompile *compile, bool is_rewritten)
{
    const Unit *unit = compile->unit;
    const char *output = shell_quote(shown(review, unit->call.output));
    if (is_rewritten)
        return str_format("%s did not come from the nvcc wrapper: have the build call nvcc, and keep the "
                          "environment that `cuninja exec` gives it",
                          output);
    StrList stamps = history_stamps(unit);
    EACH (stamp, stamps)
        *stamp = shell_quote(shown(review, *stamp));
    if (stamps.count)
        return str_format("Make did not start the sub-build that compiles it: run `rm %s`, or clean the "
                          "build, and build again",
                          list_join(stamps, " "));
    if (file_exists(unit->call.output))
        return str_format(
            "the build did not compile it again: run `rm %s`, or clean the build, and build again", output);
    return str_format(
        "the build did not compile it again: run `touch %s`, or clean the build, and build again",
        shell_quote(shown(review, unit->source)));
}

// Make, Ninja and Cargo remake what is out of date, if the command asks for it at all. Behind a stamp they do
// not get to see it, and only a program that they link again shows that it was asked for.
static bool is_remade_on_request(const WrappedCompile *compile)
{
    const Unit *unit = compile->unit;
    return compile->origin.builder != BUILDER_UNKNOWN && may_be_replaced(unit) &&
           (!history_stamps(unit).count || history_links(&compile->layout, unit->target).count);
}

static bool judge_renamed(const Review *review, const WrappedCompile *compile, WrappedCompiles compiles,
                          ReviewProblems *findings)
{
    const WrappedCompile *successor = successor_of(compile, compiles);
    const char *edited = edited_file(compile);
    if (!successor || !edited || !compile_is_of_this_command(successor))
        return false;
    ADD(&findings->problems,
        str_format("the hand edit of %s is for the output %s, and the build has gone on to %s",
                   shown(review, compile->unit->source), shown(review, compile->output),
                   shown(review, successor->output)));
    ADD(&findings->fixes, str_format("a pin reaches an output of any name: %s",
                                     ptx_command(&compile->layout, LIST("pin", edited))));
    return true;
}

static void judge(const Review *review, const WrappedCompile *compile, WrappedCompiles compiles,
                  ReviewProblems *findings)
{
    const Unit *unit = compile->unit;
    const char *holder = holder_of(review, compile);
    if (!holder || is_taken_over(compile, compiles) || is_bygone(compile, compiles) ||
        judge_renamed(review, compile, compiles, findings))
        return;
    const char *problem = str_format("%s lacks %s of %s %s", holder, compile->missing.what,
                                     shown(review, unit->source), compile->missing.arch);
    const bool is_rewritten = file_info(unit->call.output).modified >= review->date;
    const bool is_for_another = !compile_is_of_this_command(compile) || is_superseded(compile, compiles);
    if (is_for_another && !is_rewritten &&
        (is_remade_on_request(compile) || !file_exists(unit->call.output))) {
        note("this command did not build %s, which lacks %s of %s", holder, compile->missing.what,
             shown(review, unit->source));
        return;
    }
    ADD(&findings->problems, problem);
    ADD(&findings->fixes, fix_for(review, compile, is_rewritten && !delivery_is_intact(unit)));
}

static void judge_programs(const Review *review, const WrappedCompile *compile, WrappedCompiles compiles,
                           ReviewProblems *findings)
{
    const Unit *unit = compile->unit;
    const char *source = shown(review, unit->source);
    const Links programs = stale_programs(compile, compiles);
    EACH (program, programs) {
        const char *path = shown(review, program->output);
        const bool is_relinked = file_info(program->output).modified >= review->date;
        if (!is_relinked && !str_equal(program->command, history_command())) {
            if (!compile->missing.what)
                note("this command did not link %s, which lacks the latest PTX of %s", path, source);
            continue;
        }
        ADD(&findings->problems,
            str_format("%s lacks %s of %s", path, str_or(compile->missing.what, "the latest PTX"), source));
        if (compile->missing.what || (is_relinked && history_stamps(unit).count))
            ADD(&findings->fixes, fix_for(review, compile, false));
        else if (is_relinked)
            ADD(&findings->fixes, str_format("the link took an old copy of %s, as from an archive: remove "
                                             "that, or clean the build, and build again",
                                             shown(review, unit->call.output)));
        else
            ADD(&findings->fixes,
                str_format(
                    "the build did not link it again: run `rm %s`, or clean the build, and build again",
                    shell_quote(path)));
    }
}

static void judge_plain_outputs(const Review *review, PlainOutputs outputs, WrappedCompiles compiles,
                                ReviewProblems *findings)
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

static bool report(const ReviewProblems *findings)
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
        FOLDER_VISIT(visit, layout.root);
        if (!visit.is_inside)
            continue;
        // Tidying up must not fail a build that has passed.
        (void)wrapper_prune(&layout);
        if (!orphans_refuse_lost(&layout, orphans_of_build(&layout)))
            return false;
    }
    const WrappedCompiles compiles = compiles_in(found.folders, review->date);
    ReviewProblems findings = {0};
    EACH (compile, compiles) {
        FOLDER_VISIT(visit, compile->layout.root);
        if (!visit.is_inside)
            continue;
        const size_t known = findings.problems.count;
        if (compile->missing.what)
            judge(review, compile, compiles, &findings);
        if (findings.problems.count == known && !is_taken_over(compile, compiles))
            judge_programs(review, compile, compiles, &findings);
    }
    judge_plain_outputs(review, review->plain, compiles, &findings);
    judge_plain_outputs(review, find_plain_outputs(&found, compiles, review->date), compiles, &findings);
    return report(&findings);
}
