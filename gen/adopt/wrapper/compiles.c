#include "adopt/wrapper/compiles.h"

#include "adopt/wrapper/folder.h"
#include "base/file.h"
#include "base/path.h"
#include "edits/guard/delivery.h"
#include "edits/guard/guard.h"
#include "edits/guard/store.h"
#include "model/unit/manifest.h"
#include "model/unit/pin_places.h"
#include "run/draft/drafts.h"

// A file that is the compiler's again counts too, if the output may still have its edit.
static bool may_lack_something(const WrappedCompile *compile)
{
    const Unit *unit = compile->unit;
    const int64_t date = compile->origin.date ? compile->origin.date : file_info(unit->call.output).modified;
    EACH (ptx, unit->ptx)
        if (file_info(ptx->path).modified > date || !store_is_pristine(&compile->layout, ptx->path) ||
            unit_pins(&(PinSearch){.layout = &compile->layout}, unit, ptx->arch).count)
            return true;
    return false;
}

// A build that allows no drafts must replace those that it finds.
static MissingPart missing_whole_compile(const Unit *unit)
{
    EACH (ptx, unit->ptx)
        if (!drafts_are_allowed() && file_exists(guard_draft_path(ptx->path)))
            return (MissingPart){"the whole compile", ptx->arch};
    return (MissingPart){0};
}

// A target that the build has not written is phony, and a file of that name is the user's. A program is made
// again like any other.
static void note_stamps(const WrappedCompile *compile)
{
    const StrList programs = history_links_of(&compile->layout, compile->unit->target);
    StrList stamps = {0};
    EACH (target, compile->origin.outer_targets) {
        const FileInfo info = file_info(*target);
        if (info.is_regular && info.modified >= compile->origin.date &&
            !list_has(programs, path_real(*target)))
            ADD(&stamps, *target);
    }
    if (stamps.count)
        (void)history_note_stamps(compile->unit, stamps);
}

// What has become of an output in the build that compiled it is that build's doing.
static void note_outcome(WrappedCompile *compile)
{
    const Unit *unit = compile->unit;
    // A failure only leaves the review with less to go by.
    note_stamps(compile);
    if (!file_exists(unit->call.output)) {
        compile->origin.is_intermediate = true;
        (void)history_note_intermediate(unit);
    } else if (!unit->object && !delivery_is_intact(unit)) {
        (void)delivery_note(unit);
    }
}

bool compile_is_of_this_command(const WrappedCompile *compile)
{
    return str_equal(compile->origin.command, history_command());
}

WrappedCompiles compiles_in(StrList folders, int64_t since)
{
    WrappedCompiles compiles = {0};
    EACH (folder, folders) {
        const Layout layout = wrapper_layout_at(*folder);
        FOLDER_VISIT(visit, layout.root);
        const Units units = visit.is_inside ? manifest_read(&layout, NULL) : (Units){0};
        EACH (unit, units) {
            if (!unit->source || !unit->call.output || !file_exists(unit->source))
                continue;
            WrappedCompile compile = {layout,
                                      unit,
                                      path_real(unit->source),
                                      path_real(unit->call.output),
                                      unit_fatbin_hash(unit),
                                      history_origin(unit),
                                      {0}};
            if (compile.origin.date >= since && compile_is_of_this_command(&compile))
                note_outcome(&compile);
            if (!unit->frozen && may_lack_something(&compile))
                compile.missing = reach_missing_part(&layout, unit);
            if (!compile.missing.what)
                compile.missing = missing_whole_compile(unit);
            PUSH(&compiles, compile);
        }
    }
    return compiles;
}
