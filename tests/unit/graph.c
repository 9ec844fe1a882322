// From a description to its graph, with the recorded plans of tests/data/toolkit for nvcc.
#include "sandbox.h"

#include "base/arena.h"
#include "model/project/document.h"
#include "rules/emit/emit.h"
#include "rules/graph/targets.h"
#include "rules/resolve/resolve.h"

#include <stdlib.h>

#define K "build/app.dir/k.cu.dir/k"
#define APP(members) "'app':{'type':'executable','sources':['k.cu']" members "}"
#define EVERYTHING                                                                                           \
    "'table':{'type':'command','run':['./make-table'],'outputs':['table.h']},"                               \
    "'image':{'type':'fatbin','sources':['k.cu']},"                                                          \
    "'parts':{'type':'objects','sources':['a.cu'],'rdc':true},"                                              \
    "'core':{'type':'static','sources':['b.cu'],'rdc':true,'deps':['parts']},"                               \
    "'plugin':{'type':'shared','sources':['host.cpp']}," APP(",'deps':['table','image','core','plugin']")

// Single quotes stand for double ones.
static bool try_to_resolve(const char *targets, Resolved *resolved)
{
    static const char *native;
    const char *text = str_format("{'name':'p','defaults':{'archs':['90']},'targets':{%s}}", targets);
    const char *tools = path_join(checkout, "tests/data/toolkit/bin");
    const char *const chosen[PROGRAM_COUNT] = {[PROGRAM_NVCC] = path_join(tools, "nvcc"),
                                               [PROGRAM_CC] = path_join(tools, "g++"),
                                               [PROGRAM_CXX] = path_join(tools, "g++")};
    Document *document = NEW(Document);
    Toolchain *toolchain = NEW(Toolchain);
    Project *project = NEW(Project);
    Scope scope = {document, &layout, cJSON_CreateObject(), .cuda = "13.0.88"};
    Program culprit = PROGRAM_COUNT;
    *resolved = (Resolved){.layout = &layout};
    return document_parse("d", bytes_of(str_replace(text, "'", "\"")), document) &&
           document_validate(document) && scope_declare(&scope, NULL, (StrList){0}) &&
           toolchain_find(chosen, layout_in_state(&layout, "plans"), toolchain, &culprit) &&
           project_resolve(&scope, NULL, (StrList){0}, project) &&
           resolve(&scope, project, toolchain, &native, resolved);
}

static Resolved resolved_for(const char *targets)
{
    Resolved resolved;
    if (!try_to_resolve(targets, &resolved))
        assert_string_equal(error_text(), "");
    return resolved;
}

static Graph graph_for(const char *targets)
{
    const Resolved resolved = resolved_for(targets);
    return graph_of(&resolved);
}

static int make_project(void **state)
{
    if (sandbox_enter(state))
        return 1;
    const StrList sources = LIST("k.cu", "a.cu", "b.cu", "host.cpp", "make-table");
    EACH (source, sources)
        put(*source, "");
    return 0;
}

static const char *label_of(const Edge *edge)
{
    if (!edge->bindings)
        return edge->rule->label;
    return pattern_fill(edge->rule->label, edge->bindings);
}

// The steps that a change of `path` can rerun, sorted.
static StrList steps_after(const Graph *graph, const char *path)
{
    StrList changed = LIST(path);
    StrList labels = {0};
    for (size_t i = 0; i < changed.count; i++) {
        EACH (edge, graph->edges) {
            if (!list_has(edge->inputs, changed.items[i]) || list_has(changed, edge->outputs.items[0]))
                continue;
            list_extend(&changed, edge->outputs);
            if (edge->rule && edge->rule->step.kind != STEP_SASS)
                ADD(&labels, label_of(edge));
        }
    }
    list_sort(&labels);
    return labels;
}

// An empty one if there is no such step.
static Edge edge_named(const Graph *graph, const char *label)
{
    static const Rule none;
    EACH (edge, graph->edges)
        if (edge->rule && str_equal(label_of(edge), label))
            return *edge;
    return (Edge){.rule = &none};
}

static const char *rules_text(const Resolved *resolved)
{
    const Graph graph = graph_of(resolved);
    const EmitInput input = emit_input(&graph, "cuninja", (StrList){0});
    Emitted files = {0};
    assert_true(emit_ninja(&input, &files));
    assert_true(emit_make(&input, &files));
    emit_compile_commands(&graph, &files);
    Buffer text = {0};
    EACH (file, files)
        buffer_add(&text, file->content);
    return buffer_text(&text);
}

TEST(a_ptx_edit_reaches_no_front_end_and_no_host_compiler)
{
    const Graph graph = graph_for(APP(",'archs':['80','90']"));
    assert_list(
        steps_after(&graph, "k.cu"),
        "CUBIN k.cu sm_80|CUBIN k.cu sm_90|CUDAFE k.cu|FATBIN k.cu|GUARD k.cu compute_80|"
        "GUARD k.cu compute_90|HOST k.cu|LINK app|OBJECT k.cu|PTX k.cu compute_80|PTX k.cu compute_90");
    assert_list(steps_after(&graph, K ".compute_80.ptx"),
                "CUBIN k.cu sm_80|FATBIN k.cu|LINK app|OBJECT k.cu");
    assert_list(graph.defaults, "build/app");
}

TEST(each_file_has_one_maker_or_is_a_source)
{
    const Graph graph = graph_for(EVERYTHING);
    Map made = {0};
    EACH (edge, graph.edges)
        EACH (output, edge->outputs)
            assert_true(map_add(&made, *output));
    StrList unmade = {0};
    EACH (edge, graph.edges) {
        StrList needed = list_copy(edge->inputs);
        list_extend(&needed, edge->after);
        EACH (path, needed)
            if (!map_get(&made, *path))
                list_add_unique(&unmade, *path);
    }
    list_sort(&unmade);
    assert_list(unmade, "a.cu|b.cu|host.cpp|k.cu|make-table");
}

TEST(each_reader_of_editable_ptx_runs_the_guard)
{
    const Graph graph = graph_for(EVERYTHING);
    size_t readers = 0;
    EACH (edge, graph.edges) {
        if (!edge->rule)
            continue;
        const Step step = step_fill(&edge->rule->step, edge->bindings);
        assert_int_equal(edge->rule->protected, step.kind == STEP_GUARD);
        EACH (input, step.inputs) {
            if (!str_ends(*input, ".ptx"))
                continue;
            readers++;
            assert_true(list_has(step.ptx.editable, *input));
            assert_true(list_has(edge->inputs, compiled_ptx_path(*input)));
        }
    }
    // The ptxas and the fatbinary of four compiles.
    assert_int_equal(readers, 8);
}

TEST(the_graph_depends_on_nothing_but_what_was_resolved)
{
    put("ptx/app/k.cu/compute_90.ptx", "");
    Resolved resolved = resolved_for(EVERYTHING);
    const char *first = rules_text(&resolved);
    assert_holds(first, "ptx/app/k.cu/compute_90.ptx");
    resolved = resolved_for(EVERYTHING);
    assert_string_equal(rules_text(&resolved), first);

    const StrList names = folder_names(".");
    EACH (name, names)
        assert_true(file_rename(*name, path_join("..", *name)));
    assert_string_equal(rules_text(&resolved), first);
    assert_list(folder_names("."), "");
}

TEST(sources_with_the_same_settings_share_their_rules)
{
    const Graph one = graph_for(APP(""));
    const Graph three = graph_for("'app':{'type':'executable','sources':['*.cu']}");
    assert_int_equal(three.compilations.count, 3);
    assert_int_equal(three.rules.count, one.rules.count);
    const Edge a = edge_named(&three, "HOST a.cu");
    const Edge b = edge_named(&three, "HOST b.cu");
    assert_string_not_equal(edge_fingerprint(&a), edge_fingerprint(&b));
}

TEST(a_flag_changes_only_the_commands_that_take_it)
{
    const Graph before = graph_for(APP(",'link_flags':['-s']"));
    const Graph after = graph_for(APP(",'link_flags':['-s'],'ptxas_flags':['-O1']"));
    StrList changed = {0};
    EACH (edge, before.edges) {
        if (!edge->rule)
            continue;
        const Edge other = edge_named(&after, label_of(edge));
        if (!str_equal(edge_fingerprint(edge), edge_fingerprint(&other)))
            ADD(&changed, label_of(edge));
    }
    assert_list(changed, "CUBIN k.cu sm_90|FATBIN k.cu");
}

TEST(relocatable_code_is_linked_by_the_binary_that_takes_it)
{
    const Graph graph = graph_for(EVERYTHING);
    assert_list(edge_named(&graph, "DLINK app sm_90").inputs,
                "build/core.dir/b.cu.dir/b.o|build/parts.dir/a.cu.dir/a.o");
    assert_list(edge_named(&graph, "DLINK core sm_90").outputs, "");
    assert_list(edge_named(&graph, "DLINK plugin sm_90").outputs, "");
    assert_list(edge_named(&graph, "AR libcore.a").inputs,
                "build/core.dir/b.cu.dir/b.o|build/parts.dir/a.cu.dir/a.o");
    assert_list(edge_named(&graph, "LINK app").inputs,
                K ".o|build/app.dir/dlink.o|build/libcore.a|build/libplugin.so");
    assert_true(list_has(edge_named(&graph, "LINK app").rule->step.command, "-rpath=$ORIGIN"));
    assert_true(list_has(edge_named(&graph, "CXX host.cpp").rule->step.command, "-fPIC"));
}

TEST(an_archive_with_its_own_device_link_needs_no_other)
{
    const Graph graph = graph_for(
        "'core':{'type':'static','sources':['b.cu'],'rdc':true,'device_link':true}," APP(",'deps':['core']"));
    assert_list(edge_named(&graph, "AR libcore.a").inputs,
                "build/core.dir/b.cu.dir/b.o|build/core.dir/dlink.o");
    assert_list(edge_named(&graph, "DLINK app sm_90").outputs, "");
}

TEST(generated_files_come_first_but_make_nothing_stale)
{
    const Graph graph = graph_for(EVERYTHING);
    assert_list(edge_named(&graph, "CUDAFE k.cu (app)").after, "build/app.dir/@generated");
    assert_list(steps_after(&graph, "make-table"), "RUN table");
}

TEST(the_setting_inputs_reaches_the_compile_and_the_link)
{
    put("data.bin", "");
    const Graph graph = graph_for(APP(",'inputs':['data.bin']"));
    const StrList readers = LIST("PTX k.cu compute_90", "CUBIN k.cu sm_90", "HOST k.cu", "LINK app");
    EACH (label, readers)
        assert_true(list_has(edge_named(&graph, *label).inputs, "data.bin"));
}

TEST(a_pin_is_watched_and_reaches_only_its_own_source)
{
    const char *pin = "ptx/a.cu.pins/k.compute_90.00000000.ptx";
    put(pin, "");
    const Resolved resolved = resolved_for("'app':{'type':'executable','sources':['*.cu']}");
    const Graph graph = graph_of(&resolved);
    assert_true(list_has(resolved.watched, path_folder(pin)));
    assert_list(steps_after(&graph, pin),
                "CUBIN a.cu sm_90|FATBIN a.cu|GUARD a.cu compute_90|LINK app|OBJECT a.cu");
}

TEST(what_cannot_be_built_is_refused)
{
    const char *const cases[][2] = {
        {APP(",'libs':['lib/libnone.a']"), "there is no library lib/libnone.a"},
        {APP(",'archs':['ninety']"), "\"ninety\" is no architecture"},
        {"'k':{'type':'cubin','sources':['k.cu'],'archs':['80','90']}", "takes exactly one architecture"},
        {"'k':{'type':'fatbin','sources':['host.cpp']}", "needs CUDA source"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_false(try_to_resolve(cases[i][0], &(Resolved){0}));
        assert_holds(error_text(), cases[i][1]);
    }
}

#define IN_PROJECT(test) cmocka_unit_test_setup_teardown(test, make_project, sandbox_leave)

int main(void)
{
    json_use_arena();
    // These would change the questions, for which there would be no recorded answer.
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    const struct CMUnitTest tests[] = {IN_PROJECT(a_ptx_edit_reaches_no_front_end_and_no_host_compiler),
                                       IN_PROJECT(each_file_has_one_maker_or_is_a_source),
                                       IN_PROJECT(each_reader_of_editable_ptx_runs_the_guard),
                                       IN_PROJECT(the_graph_depends_on_nothing_but_what_was_resolved),
                                       IN_PROJECT(sources_with_the_same_settings_share_their_rules),
                                       IN_PROJECT(a_flag_changes_only_the_commands_that_take_it),
                                       IN_PROJECT(relocatable_code_is_linked_by_the_binary_that_takes_it),
                                       IN_PROJECT(an_archive_with_its_own_device_link_needs_no_other),
                                       IN_PROJECT(generated_files_come_first_but_make_nothing_stale),
                                       IN_PROJECT(the_setting_inputs_reaches_the_compile_and_the_link),
                                       IN_PROJECT(a_pin_is_watched_and_reaches_only_its_own_source),
                                       IN_PROJECT(what_cannot_be_built_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
