// A step's way through a rule file: written as arguments by gen, and read back by `cuninja step`.
#include "unit.h"

#include "base/program.h"
#include "rules/graph/step.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ROUNDS = 200 };

static uint64_t seed;

static size_t draw(size_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % limit;
}

static const char *any_word(void)
{
    static const char *const awkward[] = {"", "--", "--out", "--module", "yes", "a b", "'$#", SOURCE_BLANK};
    if (draw(2))
        return awkward[draw(COUNT(awkward))];
    return str_format(SOURCE_BLANK "%zu", draw(1000));
}

static const char *any_word_or_none(void)
{
    return draw(3) ? any_word() : NULL;
}

static StrList any_words(size_t fewest)
{
    StrList words = {0};
    for (size_t count = fewest + draw(3); count > 0; count--)
        ADD(&words, any_word());
    return words;
}

// This and `described` name the fields apart from the table, so that one which the table lacks shows.
static Step any_step(StepKind kind)
{
    Step step = {.kind = kind};
    const bool has_two_commands = kind == STEP_FRONTEND || kind == STEP_PARTIAL_LINK;
    step.command = any_words(has_two_commands);
    step.outputs = any_words(1);
    StrList *const lists[] = {&step.inputs,       &step.scratch,       &step.reads,        &step.environment,
                              &step.ptx.editable, &step.ptx.unchecked, &step.ptx.leftovers};
    for (size_t i = 0; i < COUNT(lists); i++)
        *lists[i] = any_words(0);
    step.tools = any_word_or_none();
    step.launcher = any_word_or_none();
    step.callers_file = any_word_or_none();
    step.ptx.pinned = any_word_or_none();
    switch (kind) {
    case STEP_FRONTEND:
        step.frontend.module = any_word();
        step.frontend.preprocess = any_words(0);
        step.frontend.stub = any_word_or_none();
        break;
    case STEP_HOST:
        step.host.module = any_word();
        step.host.fatbin = (FatbinKind)draw(FATBIN_LINKED + 1);
        break;
    case STEP_COMPILE:
        step.compile.has_no_headers = draw(2);
        break;
    case STEP_PTXAS:
        step.ptxas.only_checks = draw(2);
        break;
    case STEP_PARTIAL_LINK:
        step.partial_link.fatbin = (FatbinKind)draw(FATBIN_LINKED + 1);
        step.partial_link.assemble = any_words(1);
        break;
    case STEP_EMBED:
        step.embed.symbol = any_word();
        break;
    case STEP_NVLINK:
        step.nvlink.target = any_word();
        step.nvlink.is_plain_nvcc = draw(2);
        break;
    case STEP_LINK:
        step.link.members = any_words(0);
        step.link.lists_inputs = draw(2);
        break;
    default:
        break;
    }
    return step;
}

static const char *shown(StrList words)
{
    return str_format("%zu[%s]", words.count, list_join(words, "|"));
}

static const char *own_fields(const Step *step)
{
    switch (step->kind) {
    case STEP_FRONTEND:
        return str_format("%s %s %s", shown(LIST(step->frontend.module)), shown(step->frontend.preprocess),
                          shown(LIST(step->frontend.stub)));
    case STEP_HOST:
        return str_format("%s %d", shown(LIST(step->host.module)), step->host.fatbin);
    case STEP_COMPILE:
        return str_format("%d", step->compile.has_no_headers);
    case STEP_PTXAS:
        return str_format("%d", step->ptxas.only_checks);
    case STEP_PARTIAL_LINK:
        return str_format("%d %s", step->partial_link.fatbin, shown(step->partial_link.assemble));
    case STEP_EMBED:
        return shown(LIST(step->embed.symbol));
    case STEP_NVLINK:
        return str_format("%s %d", shown(LIST(step->nvlink.target)), step->nvlink.is_plain_nvcc);
    case STEP_LINK:
        return str_format("%s %d", shown(step->link.members), step->link.lists_inputs);
    default:
        return "";
    }
}

static const char *described(const Step *step)
{
    return list_join(LIST(str_format("%d", step->kind), shown(step->command), shown(step->inputs),
                          shown(step->outputs), shown(step->scratch), shown(step->reads),
                          shown(step->environment), shown(LIST(step->tools)), shown(LIST(step->launcher)),
                          shown(LIST(step->callers_file)), shown(step->ptx.editable),
                          shown(step->ptx.unchecked), shown(step->ptx.leftovers),
                          shown(LIST(step->ptx.pinned)), own_fields(step)),
                     " ");
}

TEST(each_kind_reads_back_as_it_was_written)
{
    for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++) {
        for (size_t i = 0; i < ROUNDS; i++) {
            const Step written = any_step(kind);
            Step read;
            assert_true(step_parse(step_arguments(&written), &read));
            assert_string_equal(described(&read), described(&written));
        }
    }
}

TEST(filling_reaches_every_field_and_leaves_the_pattern)
{
    for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++) {
        for (size_t i = 0; i < ROUNDS; i++) {
            const Step pattern = any_step(kind);
            const char *before = described(&pattern);
            const Step filled = step_fill(&pattern, &(Bindings){{"k.cu"}});
            assert_string_equal(described(&filled), str_replace(before, SOURCE_BLANK, "k.cu"));
            assert_string_equal(described(&pattern), before);
        }
    }
}

TEST(rules_of_another_version_are_refused)
{
    const StrList foreign = LIST("", "melt --out o", "copy", "copy --in i", "copy --out o --novel x",
                                 "copy --out o --in", "copy --out o --symbol s", "copy --out o tool");
    Step step;
    EACH (arguments, foreign) {
        fail("earlier");
        assert_false(step_parse(list_split(*arguments, " "), &step));
        assert_holds(error_text(), "another version of cuninja");
    }
}

TEST(retired_options_are_passed_over)
{
    Step step;
    assert_true(step_parse(
        list_split("compile --beside a --help-to b --help-with c --depfile d --out o -- cc", " "), &step));
    assert_string_equal(described(&step), described(&(Step){STEP_COMPILE, LIST("cc"), .outputs = LIST("o")}));
}

int main(void)
{
    seed = strtoull(str_or(environment_get("CUNINJA_SEED"), "1"), NULL, 10);
    print_message("CUNINJA_SEED=%" PRIu64 "\n", seed);
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_kind_reads_back_as_it_was_written),
                                       cmocka_unit_test(filling_reaches_every_field_and_leaves_the_pattern),
                                       cmocka_unit_test(rules_of_another_version_are_refused),
                                       cmocka_unit_test(retired_options_are_passed_over)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
