#include "unit.h"

#include "base/file.h"
#include "base/program.h"
#include "rules/emit/depfiles.h"
#include "rules/emit/emit.h"

static const Layout layout = {"/p", "/p/build", "build", "..", .state = "build/.cuninja"};

// The rules for one edge whose paths hold what each back end must escape.
static const char *emitted(bool (*emit)(const EmitInput *, Emitted *), const char *source)
{
    Graph graph = {.layout = &layout};
    const Rule rule = {{STEP_COPY, .inputs = LIST(SOURCE_BLANK), .outputs = LIST("build/o:ut")},
                       .label = "COPY " SOURCE_BLANK};
    graph_add_edge(&graph, graph_add_rule(&graph, rule), &(Bindings){{source}});
    Emitted files = {0};
    const EmitInput input = emit_input(&graph, "/bin/cu ninja", (StrList){0});
    return emit(&input, &files) ? LAST(files).content : error_text();
}

TEST(ninja_text_is_exact)
{
    const char *text = emitted(emit_ninja, "a $b|'.cu");
    assert_holds(text, "\nstep = exec '/bin/cu ninja' step -B . -C .. --for ninja --rules 3\n");
    assert_holds(text, "\n  command = $step --stamp $hash --heavy 0 copy --in ${source} --out build/o:ut\n  "
                       "description = COPY ${source}\n");
    assert_holds(text, "\nbuild o$:ut: copy_");
    assert_holds(text, " ../a$ $$b${bar}'.cu\n  source = 'a $$b|'\\''.cu'\n");
    assert_holds(emitted(emit_ninja, "a\tb"), "Ninja cannot express the path \"../a\tb\"");
}

TEST(make_text_is_exact)
{
    const char *text = emitted(emit_make, "a $b#(,.cu");
    assert_holds(text, " --say 'COPY '$(1) copy --in $(1) --out build/o:ut\nendef\n");
    assert_holds(text, "\n$(cuninja_b)o\\:ut: $(cuninja_b).cuninja/steps/");
    assert_holds(text, ".stamp: $(cuninja_b)../a\\ $$b\\#(,.cu $(call cuninja.changed,");
    assert_holds(text, ",'a $$b#${cuninja_28}${cuninja_2c}.cu',,,,,");
    assert_holds(emitted(emit_make, "a%b"), "Make cannot express the path \"../a%b\"");
}

TEST(ninja_has_host_compiles_late_but_for_a_targets_first)
{
    Graph graph = {.layout = &layout};
    const Rule *front = graph_add_rule(
        &graph, (Rule){{STEP_FRONTEND, .outputs = LIST("build/=F" SOURCE_BLANK)}, .label = "F"});
    const Rule *host =
        graph_add_rule(&graph, (Rule){{STEP_HOST, .outputs = LIST("build/=H" SOURCE_BLANK)}, .label = "H"});
    static const Bindings sources[] = {{{"1"}}, {{"2"}}, {{"3"}}, {{"4"}}, {{"5"}},
                                       {{"6"}}, {{"7"}}, {{"8"}}, {{"9"}}};
    for (size_t i = 0; i < COUNT(sources); i++) {
        graph_add_edge(&graph, front, &sources[i]);
        graph_add_edge(&graph, host, &sources[i]);
        if (i == 6)
            graph_add_name(&graph, "build/=T0", (StrList){0});
    }
    Emitted files = {0};
    const EmitInput input = emit_input(&graph, "cuninja", (StrList){0});
    assert_true(emit_ninja(&input, &files));
    Buffer order = {0};
    const StrList lines = list_split(LAST(files).content, "\n");
    EACH (line, lines)
        if (str_starts(*line, "build ="))
            buffer_format(&order, "%.2s ", str_after(*line, "build ="));
    assert_string_equal(buffer_text(&order), "F1 H1 F2 F3 F4 F5 F6 H2 F7 H3 T0 H4 H5 H6 H7 F8 H8 F9 H9 ");
}

// One of each thing that a graph can hold.
static Graph small_graph(void)
{
    static const Bindings sources[] = {{{"a.cu", NULL, "build/a.dir"}}, {{"b c.cu", NULL, "build/b.dir"}}};
    Graph graph = {.layout = &layout, .defaults = LIST("build/bin/app")};
    const Rule compile = {{STEP_COMPILE, LIST("cc", "-DPRICE=$1", SOURCE_BLANK), LIST(SOURCE_BLANK),
                           LIST(FOLDER_BLANK "/k.o"), .reads = LIST("/data/table")},
                          "CC " SOURCE_BLANK,
                          .heavy = true};
    const Rule guard = {{STEP_GUARD, .outputs = LIST(FOLDER_BLANK "/k.ptx")},
                        "GUARD " SOURCE_BLANK,
                        LIST(FOLDER_BLANK "/k.o"),
                        .protected = true};
    const StrList objects = LIST("build/a.dir/k.o", "build/b.dir/k.o");
    const Rule link = {{STEP_LINK, LIST("ld"), .outputs = LIST("build/bin/app", "build/app.map")},
                       "LINK app",
                       .needs = objects};
    const StrList editor_command = LIST("cc", "-DTEXT=\"a\"");
    for (size_t i = 0; i < COUNT(sources); i++) {
        graph_add_edge(&graph, graph_add_rule(&graph, compile), &sources[i]);
        PUSH(&graph.compilations, {editor_command, sources[i].values[BLANK_SOURCE]});
    }
    graph_add_edge(&graph, graph_add_rule(&graph, guard), &sources[0]);
    graph_add_name(&graph, "build/@first", LIST("build/b.dir/k.o"))->urgent = true;
    graph_add_edge(&graph, graph_add_rule(&graph, link), NULL)->after = LIST("build/@first");
    graph_add_name(&graph, "build/app", graph.defaults)->public = true;
    PUSH(&graph.exports, {"my app", objects, .ptx = LIST("build/a.dir/k.ptx"), LIST("-L/a b", "-l$#")});
    return graph;
}

TEST(whole_files_are_as_recorded)
{
    const Graph graph = small_graph();
    const EmitInput input = emit_input(&graph, "/bin/cuninja", LIST("../cuninja.json", "app.map"));
    Emitted files = {0};
    assert_true(emit_ninja(&input, &files));
    emit_outputs(&graph, &files);
    emit_steps(&input, &files);
    assert_true(emit_make(&input, &files));
    emit_compile_commands(&graph, &files);
    Buffer text = {0};
    EACH (file, files)
        buffer_format(&text, "==> %s\n%s\n", file->path, file->content);

    const char *path = "tests/data/rules.txt";
    if (environment_get("CUNINJA_RECORD"))
        assert_true(file_update(path, buffer_bytes(&text)));
    if (!file_holds(path, buffer_bytes(&text)))
        print_error("the rules differ: run `CUNINJA_RECORD=1 make test-quick`, and review %s\n", path);
    assert_true(file_holds(path, buffer_bytes(&text)));
}

TEST(a_long_command_is_spilled_into_a_file)
{
    Graph graph = {.layout = &layout};
    Rule rule = {{STEP_LINK, LIST("ld", SOURCE_BLANK), .outputs = LIST("build/app")}, .label = "LINK"};
    for (size_t i = 0; i < 10000; i++)
        ADD(&rule.step.command, str_format("%zu.o", i));
    const StrList arguments = graph_add_rule(&graph, rule)->arguments;
    assert_int_equal(graph.files.count, 1);
    EACH (file, graph.files) {
        assert_list(arguments,
                    str_concat("link|--out|build/app|--|ld|" SOURCE_BLANK "|" SPILLED_PREFIX, file->path));
        assert_true(list_equal(list_split(file->content, "\n"), list_tail(rule.step.command, 2)));
    }
}

TEST(depfile_text_is_exact)
{
    assert_string_equal(ninja_depfile(LIST("a b.h", "/c.h")), "x: a\\ b.h \\\n    /c.h\n");
    assert_string_equal(make_depfile("s", LIST("a b.h", "/usr/c.h")),
                        "$(cuninja_b)s: $(cuninja_b)a\\ b.h /usr/c.h\n$(cuninja_b)a\\ b.h /usr/c.h:\n");
    assert_false(ninja_depfile_holds("a#b.h"));
    assert_false(make_depfile_holds("a$b.h"));
}

int main(void)
{
    json_use_arena();
    const struct CMUnitTest tests[] = {cmocka_unit_test(ninja_text_is_exact),
                                       cmocka_unit_test(make_text_is_exact),
                                       cmocka_unit_test(ninja_has_host_compiles_late_but_for_a_targets_first),
                                       cmocka_unit_test(whole_files_are_as_recorded),
                                       cmocka_unit_test(a_long_command_is_spilled_into_a_file),
                                       cmocka_unit_test(depfile_text_is_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
