#include "unit.h"

#include "emit/depfiles.h"
#include "emit/emit.h"

static const Layout layout = {"/p", "/p/build", "build", "..", "build/.cuninja"};

// The rules for one edge whose paths hold what each back end must escape.
static const char *emitted(bool (*emit)(const EmitInput *, Emitted *), const char *source)
{
    Graph graph = {.layout = &layout};
    const Rule rule = {{STEP_COPY, .inputs = LIST(SOURCE_BLANK), .outputs = LIST("build/o:ut")},
                       .label = "COPY " SOURCE_BLANK};
    graph_add_edge(&graph, graph_add_rule(&graph, rule), &(Bindings){{source}});
    Emitted files = {0};
    return emit(&(EmitInput){&graph, "/bin/cu ninja", .heavy_jobs = 3}, &files) ? LAST(files).content
                                                                                : error_text();
}

TEST(ninja_text_is_exact)
{
    const char *text = emitted(emit_ninja, "a $b|'.cu");
    assert_holds(
        text,
        "\nstep = exec '/bin/cu ninja' step -B . -C .. --home /p --for ninja\n\npool heavy\n  depth = 3\n");
    assert_holds(
        text, "\n  command = $step copy --in ${source} --out build/o:ut\n  description = COPY ${source}\n");
    assert_holds(text, "\nbuild o$:ut: copy_");
    assert_holds(text, " ../a$ $$b${bar}'.cu\n  source = 'a $$b|'\\''.cu'\n");
    assert_holds(emitted(emit_ninja, "a\tb"), "Ninja cannot express the path \"../a\tb\"");
}

TEST(make_text_is_exact)
{
    const char *text = emitted(emit_make, "a $b#(,.cu");
    assert_holds(text, " --slots 0 --say 'COPY '$(1) copy --in $(1) --out build/o:ut\nendef\n");
    assert_holds(text, "\n$(cuninja_b)o\\:ut: $(cuninja_b).cuninja/steps/");
    assert_holds(text, ".stamp: $(cuninja_b)../a\\ $$b\\#(,.cu $(call cuninja.changed,");
    assert_holds(text, ",'a $$b#${cuninja_28}${cuninja_2c}.cu',,,,,");
    assert_holds(emitted(emit_make, "a%b"), "Make cannot express the path \"../a%b\"");
}

TEST(depfile_text_is_exact)
{
    assert_string_equal(ninja_depfile(LIST("a b.h", "/c.h")), "x: a\\ b.h /c.h\n");
    assert_string_equal(make_depfile("s", LIST("a b.h", "/usr/c.h")),
                        "$(cuninja_b)s: $(cuninja_b)a\\ b.h /usr/c.h\n$(cuninja_b)a\\ b.h /usr/c.h:\n");
    assert_false(ninja_depfile_holds("a#b.h"));
    assert_false(make_depfile_holds("a$b.h"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(ninja_text_is_exact),
                                       cmocka_unit_test(make_text_is_exact),
                                       cmocka_unit_test(depfile_text_is_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
