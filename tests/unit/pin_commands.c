// `ptx pin`, `unpin` and `status` as operations, with the test in the parts of cicc, ptxas and the user.
#include "sandbox.h"

#include "edits/commands/pin_commands.h"
#include "edits/guard/guard.h"
#include "edits/pins/kernel_pins.h"
#include "inspect/report/status.h"
#include "model/toolchain/names.h"
#include "model/unit/manifest.h"

#include <sys/stat.h>

#define PTX "build/app.dir/k.cu.dir/k.compute_90.ptx"
#define PINS "ptx/k.cu.pins"
#define OLD_PIN "ptx/app/k.cu/compute_90.ptx"
#define KERNEL(name) ".entry " name "()\n{\nmov %%a, %d;\n}\n"

static Unit unit;

static const char *code(int first, int second)
{
    return str_format(".version 8.0\n.target sm_90\n" KERNEL("first") KERNEL("second"), first, second);
}

static bool passes(const char *compiled)
{
    put(compiled_ptx_path(PTX), compiled);
    return guard(&layout, PTX, (GuardOptions){.has_pin = true}, &(GuardResult){0});
}

// Its ptxas refuses the number 666.
static int make_project(void **state)
{
    if (sandbox_enter(state))
        return 1;
    put("k.cu", "");
    put("ptxas", "#!/bin/sh\n! grep -q 666 \"$3\" && cp \"$3\" \"$5\"\n");
    unit = (Unit){"app",
                  "ptx",
                  "k.cu",
                  .module_id = "_id",
                  .flags = "[]",
                  .options = "{}",
                  .use_pins = true,
                  .pin_folder = path_folder(OLD_PIN),
                  .spare_ptxas = "./ptxas"};
    PUSH(&unit.ptx, {FILE_EDITABLE_PTX, "compute_90", PTX});
    return chmod("ptxas", S_IRWXU) != 0 || !manifest_write(&layout, "project", (Units){&unit, 1, 1}) ||
           !passes(code(1, 2));
}

static Changes choose_title(const void *title, Changes changes)
{
    Changes chosen = {0};
    EACH (change, changes)
        if (!title || str_equal(change->title, title))
            changes_add(&chosen, change);
    return chosen;
}

static Editable opened(void)
{
    Editable editable;
    assert_true(editable_open(&layout, PTX, false, &editable) && editable_describe(&editable, &unit));
    return editable;
}

// "+NAME" for each pin that was written and "-NAME" for each that was removed; or the error.
static const char *outcome(const Editable *editable, bool ok, PinEvents events)
{
    store_close(&editable->store);
    StrList words = {0};
    EACH (event, events)
        ADD(&words, str_concat(event->copy ? "-" : "+", event->title));
    return ok ? list_join(words, " ") : error_text();
}

static const char *pin(const char *title)
{
    Editable editable = opened();
    PinEvents events = {0};
    const bool ok =
        pin_file(&editable, (PinRequest){.filter = {choose_title, title}}, &(bool){false}, &events);
    return outcome(&editable, ok, events);
}

static const char *unpin(const char *title)
{
    Editable editable = opened();
    PinEvents events = {0};
    const UnpinRequest request = {{.filter = {choose_title, title}}, .is_by_function = title};
    const bool ok = unpin_file(&editable, request, &events);
    return outcome(&editable, ok, events);
}

// The states of the rows, and then the check's verdict.
static const char *status_now(void)
{
    const Units units = {&unit, 1, 1};
    Status status = {&layout, units, .start = layout.root};
    const Editable editable = opened();
    assert_true(status_add_file(&status, &editable));
    store_close(&editable.store);
    status_add_orphans(&status, orphans_find(&layout, units, true));
    StrList words = {0};
    EACH (row, status.rows)
        ADD(&words, row->state);
    ADD(&words, status_check(&status) ? "passes" : "fails");
    return list_join(words, ", ");
}

TEST(only_the_chosen_edit_is_pinned_and_the_check_waits_for_the_other)
{
    put(PTX, code(7, 8));
    assert_string_equal(status_now(), "edited, edited, fails");
    assert_string_equal(pin("first"), "+first");
    assert_string_equal(status_now(), "edited, pinned, fails");
    assert_string_equal(pin(NULL), "+second");
    assert_string_equal(pin(NULL), "");
    assert_string_equal(status_now(), "pinned, pinned, passes");
    assert_string_equal(unpin("second"), "-second");
    assert_false(passes(code(3, 2)));
    assert_string_equal(status_now(), "stale pin, fails");
    assert_string_equal(unpin(NULL), "-first");
    assert_false(file_exists(PINS));
}

TEST(what_ptxas_refuses_is_not_pinned_and_holds_up_no_other_kernel)
{
    put(PTX, code(666, 8));
    assert_holds(pin(NULL), "ptxas refuses");
    assert_false(file_exists(PINS));
    assert_string_equal(pin("second"), "+second");
}

TEST(a_pin_without_its_source_is_lost)
{
    put(PTX, code(7, 2));
    assert_string_equal(pin(NULL), "+first");
    assert_true(passes(code(1, 2)) && file_rename(PINS, "ptx/gone.cu.pins"));
    assert_string_equal(status_now(), "unused pin, fails");
    assert_false(orphans_refuse_lost(&layout, orphans_of_build(&layout)));
    put("gone.cu", "");
    assert_true(orphans_refuse_lost(&layout, orphans_of_build(&layout)));
}

static const char *old_change(const char *name, const char *item)
{
    const char *key = str_concat("function ", name);
    const char *fingerprint = base_fingerprint(ptx_parse("k", code(1, 2)), key, NULL, "_id");
    return str_format("// cuninja-about %s\n// cuninja-change %s %s\n%s\n", name, fingerprint, key, item);
}

TEST(a_file_of_format_1_is_split_and_keeps_just_what_does_not_apply)
{
    const char *head = "// cuninja-pin 1\n// why\n// cuninja-options {}\n";
    const char *first = old_change("first", str_format(KERNEL("first"), 7));
    const char *second = old_change("second", str_format(KERNEL("second"), 8));
    put(OLD_PIN, str_format("%s%s%s// cuninja-end\n", head, first, second));
    assert_true(passes(code(1, 2)));
    assert_string_equal(text_in(PTX), code(7, 8));
    assert_false(passes(code(1, 3)));
    assert_string_equal(status_now(), "pinned, stale pin, fails");
    assert_string_equal(pin("first"), "+first -first");
    assert_string_equal(text_in(OLD_PIN), str_format("%s%s// cuninja-end\n", head, second));
    assert_holds(text_in(pins_in(LIST(PINS), NULL).items[0]), "// cuninja-pin 3\n// why\n");
    assert_true(passes(code(1, 2)));
    assert_string_equal(text_in(PTX), code(7, 8));
}

static KernelPins pins_of_kernel(const char *symbol)
{
    KernelPins pins;
    assert_true(kernel_pins_read(&layout, &unit, PTX, symbol, &pins));
    return pins;
}

static const char *annotate(PinRemarks remarks)
{
    const Editable editable = opened();
    PinEvents events = {0};
    const bool ok =
        pin_annotate_file(&editable, (PinRequest){{choose_title, NULL}, .remarks = remarks}, &events);
    return outcome(&editable, ok, events);
}

static const char *only_pin(void)
{
    return text_in(pins_in(LIST(PINS), NULL).items[0]);
}

TEST(a_gain_stays_with_the_code_that_was_measured_and_a_tolerance_with_the_kernel)
{
    put(PTX, code(7, 2));
    assert_null(pins_of_kernel("second").code);
    const KernelPins edited = pins_of_kernel("first");
    kernel_pins_note_gain(&layout, &edited, 1.25, "NVIDIA H200");
    assert_string_equal(pin(NULL), "+first");
    assert_holds(only_pin(), "// cuninja-gain 1.25x on NVIDIA H200 with CUDA ");

    assert_true(passes(code(1, 2)));
    const KernelPins pinned = pins_of_kernel("first");
    assert_true(pinned.is_pinned && !edited.is_pinned);
    kernel_pins_note_gain(&layout, &pinned, 1.5, "NVIDIA L4");
    assert_string_equal(annotate((PinRemarks){0}), "+first");
    assert_string_equal(annotate((PinRemarks){0}), "");
    folder_remove(layout_in_state(&layout, "gains"));
    assert_string_equal(annotate((PinRemarks){.rtol = &(double){0.5}}), "+first");
    assert_holds(only_pin(), "// cuninja-gain 1.50x on NVIDIA L4 ");

    assert_true(passes(code(1, 2)));
    put(PTX, code(8, 2));
    assert_true(pins_of_kernel("first").tolerance.rtol == 0.5);
    assert_true(pins_of_kernel("second").tolerance.rtol == 0);
    assert_string_equal(pin(NULL), "+first");
    assert_holds(
        only_pin(),
        "rtol 0.5 atol 0\n// cuninja-diff 1 line removed, 1 added\n// - mov %a, 1;\n// + mov %a, 8;\n");
}

#define IN_PROJECT(test) cmocka_unit_test_setup_teardown(test, make_project, sandbox_leave)

int main(void)
{
    json_use_arena();
    const struct CMUnitTest tests[] = {
        IN_PROJECT(only_the_chosen_edit_is_pinned_and_the_check_waits_for_the_other),
        IN_PROJECT(what_ptxas_refuses_is_not_pinned_and_holds_up_no_other_kernel),
        IN_PROJECT(a_pin_without_its_source_is_lost),
        IN_PROJECT(a_gain_stays_with_the_code_that_was_measured_and_a_tolerance_with_the_kernel),
        IN_PROJECT(a_file_of_format_1_is_split_and_keeps_just_what_does_not_apply)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
