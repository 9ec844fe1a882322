#include "stand_in/unbuilt.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "edits/editable.h"
#include "edits/reach.h"
#include "fresh/retired.h"
#include "stand_in/call.h"
#include "stand_in/folder.h"
#include "stand_in/prune.h"
#include "stand_in/search.h"
#include "unit/manifest.h"

#define NO_BUILD_WORDS                                                                                       \
    "clean distclean realclean uninstall --clean --version --help -n --dry-run -q --question"
#define PATH_CURE "if the build names nvcc by its full path, have it run plain nvcc, or $NVCC"

typedef struct {
    const char *start;
    Map sources; // that have been through the stand-in
} Review;

static bool is_meant_to_build(StrList command)
{
    const char *program = path_name(command.items[0]);
    EACH (word, command)
        if (str_among(*word, NO_BUILD_WORDS) || str_equal(path_name(*word), "configure"))
            return false;
    if (str_equal(program, "cmake"))
        return list_has(command, "--build") || list_has(command, "--workflow");
    if (str_equal(program, "meson"))
        return !list_has(command, "setup");
    return !str_among(program, "true env printenv which cuninja");
}

static const char *shown(const Review *review, const char *path)
{
    return path_local(review->start, path_join(path_cwd(), path));
}

// Whether something other than the stand-in has written the output last.
static bool is_foreign(const Unit *unit, const char *ptx)
{
    if (unit->is_linked_at_once)
        return file_info(unit->delivered).modified > file_info(ptx).modified;
    return !str_equal(standing_hash(str_or(unit->object, unit->output)), hash_file(unit->delivered));
}

static const char *cure_for(const Review *review, const Unit *unit)
{
    if (file_exists("Cargo.toml") && file_exists("build.rs"))
        return str_format("Cargo does not watch PTX: run `touch %s`, and build again",
                          shell_quote(shown(review, "build.rs")));
    if (file_exists("setup.py"))
        return "setuptools does not watch PTX: build again with `build_ext --force`";
    return str_format("the build does not watch PTX: run `rm %s`, and build again",
                      shell_quote(shown(review, unit->delivered)));
}

// A file that is the compiler's again counts too, if the output may still have its edit.
static bool may_differ(const Layout *layout, const Unit *unit, const UnitFile *ptx)
{
    return file_info(ptx->path).modified > file_info(unit->delivered).modified ||
           !store_is_pristine(layout, ptx->path) ||
           unit_pins(&(PinSearch){.layout = layout}, unit, ptx->arch).count;
}

// What the output lacks of this file, or NULL.
static const char *missing_part(Reach *reach, const Unit *unit, const char *path)
{
    Editable editable;
    Merged merged;
    const bool is_merged = editable_open(reach->layout, path, false, &editable) &&
                           editable_describe(&editable, unit) && editable_merge(&editable, &merged);
    store_close(&editable.store);
    if (!is_merged)
        return "the hand edit";
    if (!reach_follow(reach, unit, path, merged_digest(&merged)).behind)
        return NULL;
    if (merged.edited.count || merged.stale_edits.count)
        return "the hand edit";
    return merged.pinned.count || merged.stale_pins.count ? "the pin" : "the latest PTX";
}

static void review_unit(const Review *review, const Layout *layout, const Unit *unit)
{
    Units alone = {0};
    PUSH(&alone, *unit);
    EACH (ptx, unit->ptx) {
        if (!may_differ(layout, unit, ptx))
            continue;
        Reach reach = reach_open(layout, alone);
        const char *part = missing_part(&reach, unit, ptx->path);
        if (!part)
            continue;
        const char *output = shown(review, unit->delivered);
        const char *what = str_format("%s of %s %s", part, shown(review, unit->source), ptx->arch);
        if (is_foreign(unit, ptx->path))
            warn("%s is not what the stand-in made, so it may lack %s\n  " PATH_CURE, output, what);
        else
            warn("the build passed, but %s lacks %s\n  %s", output, what, cure_for(review, unit));
        return;
    }
}

static void review_folder(Review *review, const char *folder)
{
    const Layout layout = stand_in_layout_at(folder);
    if (!folder_enter(layout.root))
        return;
    // Tidying up must not fail a build that has passed.
    (void)stand_in_prune(&layout);
    const Units units = manifest_read(&layout, NULL);
    EACH (unit, units) {
        if (!unit->source || !file_exists(unit->source))
            continue;
        map_add(&review->sources, path_real(unit->source));
        if (unit->delivered && file_exists(unit->delivered) && !unit->frozen)
            review_unit(review, &layout, unit);
    }
}

static void review_pins(Review *review, const char *top)
{
    const char *root = path_folder(top);
    if (!folder_enter(root) || file_exists("cuninja.json"))
        return;
    const Layout layout = layout_for_stand_in(root, STATE_FOLDER);
    Globber globber = {.watched = &(StrList){0}};
    const StrList pins = glob_search(&globber, PINS_FOLDER "/**/*" PINS_ENDING "/*.ptx");
    EACH (pin, pins) {
        const char *source = pin_folder_source(&(PinSearch){.layout = &layout}, root, path_folder(*pin));
        if (file_exists(source) && map_add(&review->sources, path_real(source)))
            warn("%s has pins, but has not been through the stand-in\n  " PATH_CURE
                 "; if it took the old output for up to date, clean first",
                 shown(review, source));
    }
}

// The working folder, and any other that the command names, as in `make -C ../lib`.
static Found search_around(StrList command)
{
    StrList tops = LIST(".", environment_get("CUNINJA_DIR"));
    for (size_t i = 1; i < command.count; i++) {
        const char *word = command.items[i];
        if (str_among(command.items[i - 1], "-C --directory --build") &&
            !path_below(path_real(word), path_cwd()))
            ADD(&tops, word);
    }
    // Cargo builds in the package's folder, wherever in there it is started.
    if (str_equal(path_name(command.items[0]), "cargo"))
        list_extend(&tops, search_tops(path_cwd()));
    Found found = {0};
    EACH (top, tops)
        search_below(*top, &found);
    return found;
}

void unbuilt_warn(StrList command)
{
    if (!is_meant_to_build(command))
        return;
    Review review = {.start = path_cwd()};
    const Found found = search_around(command);
    EACH (folder, found.folders)
        review_folder(&review, *folder);
    if (stand_in_uses_pins())
        EACH (top, found.pin_folders)
            review_pins(&review, *top);
}
