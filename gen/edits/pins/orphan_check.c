// What a build does about orphans: it stops for those that are lost, and warns of the others.
#include "base/file.h"
#include "base/program.h"
#include "edits/guard/hints.h"
#include "edits/guard/in_use.h"
#include "edits/pins/orphans.h"
#include "formats/ptx/marks.h"
#include "formats/ptx/module_id.h"
#include "model/unit/manifest.h"
#include "model/unit/products.h"
#include "rules/fresh/up_to_date.h"

#define TOPIC "orphans"

bool orphans_are_news(const Layout *layout)
{
    return is_news(layout, TOPIC);
}

// A pin that has been merged into a hand edit is in the output, and goes when that edit is pinned.
static bool is_carried_over(const Layout *layout, const Orphan *orphan)
{
    if (!orphan->pin)
        return false;
    StrList replaced = {0};
    const FilesInUse files = in_use_files(layout);
    EACH (file, files) {
        const StrList marks = mark_values(str_or(file_text(file->path), ""), MARK_REPLACES);
        EACH (mark, marks)
            ADD(&replaced, with_module_id(*mark, NEUTRAL_MODULE_ID));
    }
    bool has_any = false;
    const Changes subjects = pin_subjects(orphan->pin);
    EACH (subject, subjects) {
        const bool is_replaced = list_has(replaced, replaced_pin_name(subject));
        // A helper goes with its kernel, and gets no mark.
        if (!is_replaced && change_is_kernel(subject))
            return false;
        has_any = has_any || is_replaced;
    }
    return has_any;
}

Orphans orphans_of_build(const Layout *layout)
{
    const Units units = manifest_read(layout, NULL);
    bool uses_pins = !units.count || units.items->use_pins;
    // The wrapper's units are those of earlier calls, too.
    if (!layout->kind.knows_all_sources)
        uses_pins = !str_equal(environment_get("CUNINJA_PINS"), "false");
    const Orphans all = orphans_find(layout, units, false).orphans;
    Orphans orphans = {0};
    EACH (orphan, all)
        if (orphan->is_edit || (uses_pins && !is_carried_over(layout, orphan)))
            PUSH(&orphans, *orphan);
    return orphans;
}

static StrList messages_for(const Layout *layout, Orphans orphans)
{
    enum { MOST_WITH_FIXES = 5 };
    StrList messages = {0};
    const Units units = orphans.count ? manifest_read(layout, NULL) : (Units){0};
    EACH (orphan, orphans) {
        StrList fixes = LIST(str_concat("see the fix:  ", ptx_command(layout, LIST("status"))));
        if (messages.count < MOST_WITH_FIXES)
            fixes = orphan_fixes(layout, units, orphan);
        ADD(&messages, str_format("%s is unused: %s\nhint: %s", orphan_title(layout, orphan), orphan->cause,
                                  list_join(fixes, "\nhint: ")));
    }
    return messages;
}

// The first step of a build checks the orphans, so each target is given a step to run.
static bool stop_later_builds(const Layout *layout)
{
    StrList outputs = {0};
    const BuiltTargets targets = products_read(layout);
    EACH (target, targets)
        if (!str_equal(target->type, "command"))
            ADD(&outputs, target->output);
    const Units units = manifest_read(layout, "objects");
    EACH (unit, units)
        if (str_equal(unit->target_type, "objects"))
            ADD(&outputs, unit->object);
    EACH (output, outputs)
        if (!stamp_revoke(layout, *output))
            return false;
    return true;
}

bool orphans_refuse_lost(const Layout *layout, Orphans orphans)
{
    Orphans lost = {0};
    EACH (orphan, orphans)
        if (orphan->is_lost)
            PUSH(&lost, *orphan);
    if (!lost.count)
        return true;
    return stop_later_builds(layout) &&
           fail("%s", list_join(messages_for(layout, lost), "\ncuninja: error: "));
}

void orphans_warn_of(const Layout *layout, Orphans orphans)
{
    const StrList messages = messages_for(layout, orphans);
    EACH (message, messages)
        warn("%s", *message);
}

void orphans_warn(const Layout *layout)
{
    const Orphans orphans = orphans_of_build(layout);
    (void)orphans_refuse_lost(layout, orphans);
    orphans_warn_of(layout, orphans);
}

bool orphans_check(const Layout *layout)
{
    if (!orphans_are_news(layout))
        return true;
    const Orphans orphans = orphans_of_build(layout);
    if (!orphans_refuse_lost(layout, orphans)) {
        // A Makefile may go on after a failed call, so the next must fail as well.
        if (!layout->kind.has_rules)
            news_forget(layout, TOPIC);
        return false;
    }
    orphans_warn_of(layout, orphans);
    return true;
}
