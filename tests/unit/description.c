#include "unit.h"

#include "base/file.h"
#include "base/path.h"
#include "model/project/condition.h"
#include "model/project/document.h"
#include "model/project/files.h"
#include "model/project/project.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static Scope scope;

// Single quotes stand for double ones. NULL if the description is refused.
static const Project *resolve_in(const char *build, cJSON *remembered, const char *text)
{
    static Document document;
    static Project project;
    static Layout layout;
    layout = layout_for_build(".", build);
    scope = (Scope){&document, &layout, remembered, .cuda = "12.10.5"};
    const bool ok = document_parse("d", bytes_of(str_replace(text, "'", "\"")), &document) &&
                    document_validate(&document) && scope_declare(&scope, NULL, (StrList){0}) &&
                    project_resolve(&scope, NULL, (StrList){0}, &project);
    return ok ? &project : NULL;
}

static const Project *resolve(const char *text)
{
    return resolve_in("build", cJSON_CreateObject(), text);
}

static const Target *last_target(const char *text)
{
    const Project *project = resolve(text);
    static const Target none;
    assert_string_equal(project ? "" : error_text(), "");
    return project ? LAST(project->targets) : &none;
}

#define APP(members) "{'targets':{'app':{'type':'executable','sources':['a.cu']," members "}}}"

#define TEN "[0,1,2,3,4,5,6,7,8,9]"

// "yes", "no", or the error.
static const char *holds(const char *value, const char *wanted)
{
    const Project *project =
        resolve(str_format("{'options':{'o':{'default':%s}},'targets':{'app':{'type':'executable',"
                           "'sources':['a.cu'],'when':[{'if':{'o':%s},'defines':['D']}]}}}",
                           value, wanted));
    if (!project)
        return error_text();
    return LAST(project->targets)->settings.lists[DEFINES].count ? "yes" : "no";
}

TEST(a_comparison_in_a_condition_means_what_it_says)
{
    static const char *const cases[][3] = {
        {"'/opt/mpi'", "'!=off'", "yes"},
        {"'off'", "'!= off'", "no"},
        {"'off'", "'==off'", "yes"},
        {"''", "'!='", "no"},
        {"true", "'!=off'", "yes"},
        {"false", "'!=off'", "no"},
        {"'b'", "'!=a, !=b'", "no"},
        {"'c'", "'!=a, !=b'", "yes"},
        {"'a,b'", "'!=a,b'", "no"},
        {"'128'", "'>=64, <256'", "yes"},
        {"'8'", "'>=64'", "no"},
        {"'<x>'", "'<x>'", "yes"},
        {"'x'", "'>=64'", "no number or version"},
        {"'a'", "['!=a','!=b']", "always holds"},
        {"'a','choices':['a','b']", "'!=c'", "can never be"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *result = holds(cases[i][0], cases[i][1]);
        const bool is_error = strchr(cases[i][2], ' ');
        assert_string_equal(is_error && strstr(result, cases[i][2]) ? cases[i][2] : result, cases[i][2]);
    }
}

TEST(a_matrix_joins_foreach_conditions_and_list_vars)
{
    const Project *project =
        resolve("{'vars':{'sizes':[32,64]},'targets':{'${stem}-${n}':{'type':'ptx','foreach':['a.cu'],"
                "'matrix':{'n':['${sizes}',128]},'if':{'n':[32,128]},'sources':['${file}'],"
                "'when':[{'if':{'n':128},'defines':['BIG=${n}']}]}}}");
    assert_non_null(project);
    StrList found = {0};
    EACH (target, project->targets) {
        ADD(&found, (*target)->name);
        list_extend(&found, (*target)->settings.lists[DEFINES]);
    }
    assert_string_equal(list_join(found, " "), "a-32 a-128 BIG=128");
}

TEST(mistakes_are_named_at_their_place)
{
    const char *const cases[][2] = {
        {"{'targets':{},}", "d:1:14: error: JSON allows no trailing comma"},
        {"{'targets':{'a':{'sources':['x',]}}}", "d:1:32: error: JSON allows no trailing comma"},
        {"{\n // note\n'targets':{}}", "d:2:2: error: JSON has no comments"},
        {"{'targets':{} /* note */}", "d:1:15: error: JSON has no comments"},
        {"{'targets':{},\n'targets':{}}", "d:2:1: error: the key \"targets\" is repeated"},
        {"{'targets':{}} {}", "d:1:16: error:"},
        {"{'targets':{", "ends too early"},
        {"", "is empty"},
        {"{targets:{}}", "d:1:2: error: this is not valid JSON"},
        {"{'name':'a\\u0000b','targets':{}}", "d:1:11: error: a string cannot hold"},
        {"{'name':'c:\\dir','targets':{}}", "d:1:12: error: this backslash"},
        {"{'name':'c:\\users','targets':{}}", "d:1:12: error: this backslash"},
        {"{'name':'\\u00e9\\u12g4','targets':{}}", "d:1:16: error: this backslash"},
        {"{'name':'caf\xe9','targets':{}}", "d:1:13: error: this byte is not UTF-8"},
        {"{}", "needs \"targets\""},
        {APP("'includes':'src'"), "d:1:70: error: \"includes\" takes a list, but this is a string"},
        {APP("'matrix':{'n':[1,2]}"), "as in ${n}"},
        {APP("'matrix':{'n':[]}"), "d:1:73: error: \"n\" has no values"},
        {APP("'matrix':{'n':1}"), "takes a list"},
        {APP("'matrix':{'root':[1]}"), "built-in name"},
        {APP("'matrix':{'tile':[1]},'defines':['${tiles}']"), "did you mean \"tile\"?"},
        {APP("'matrix':{'a':" TEN ",'b':" TEN ",'c':" TEN ",'d':" TEN ",'e':" TEN "}"), "limit of 20000"},
        {"{'vars':{'n':1},'targets':{'a':{'type':'static','matrix':{'n':[1]}}}}", "names an option or a var"},
        {APP("'soversion':1"), "has no \"soversion\""},
        {APP("'timeout':1"), "has no \"timeout\""},
        {APP("'test':'yes'"), "true, false or an object"},
        {APP("'test':{'arg':[]}"), "did you mean \"args\"?"},
        {APP("'test':{'timeout':'1m'}"), "a number of seconds"},
        {APP("'test':{'env':{'A=B':'c'}}"), "cannot name an environment variable"},
        {APP("'python_packages':['pytorch']"), "torch"},
        {"{'targets':{'t':{'type':'test'}}}", "needs \"run\""},
        {"{'targets':{'my-module':{'type':'python'}}}", "Python cannot import"},
        {"{'version':'v1','targets':{}}", "d:1:12: error: \"version\" cannot be \"v1\""},
        {APP("'defines':['${project.version}']"), "d:1:70: error: the description has no \"version\""},
        {APP("'defines':['${tools.nvc}']"), "did you mean \"tools.nvcc\"?"},
        {APP("'when':[{'if':{'found.MPI':true}}]"), "a package in \"cmake_packages\""},
        {"{'name':'${project.name}','targets':{}}", "defined by itself"},
        {"{'cmake_packages':{'MPI::MPI_C':{}},'targets':{}}",
         "d:1:20: error: \"MPI::MPI_C\" cannot name a package"},
        {"{'cmake_packages':{'A':{'components':['b)']}},'targets':{}}", "d:1:39: error: \"b)\" cannot name"},
        {"{'vars':{'v':{'compile':''}},'targets':{}}", "did you mean \"compiles\"?"},
        {"{'vars':{'v':{'compiles':'','command':''}},'targets':{}}",
         "check \"v\" has no setting \"command\""},
        {"{'targets':{'c':{'type':'configure'}}}", "needs \"template\""},
        {"{'targets':{'c':{'type':'configure','template':'x.in'}}}", "d:1:48: error: there is no file x.in"},
        {"{'targets':{'c':{'type':'configure','template':'a.cu','values':{'@A@':1}}}}",
         "cannot name a value"},
        {APP("'rdc':'yes'"), "takes true or false"},
        {APP("'when':[{'if':{'cuda':'<1'},'defins':[]}]"), "did you mean \"defines\"?"},
        {APP("'when':[{'if':{'cuda':12.10}}]"), "no range of versions"},
        {APP("'defines':['${nope}']"), "no option or var \"nope\""},
        {APP("'defines':['A=\\n']"), "cannot carry the line break"},
        {APP("'nvcc_flags':['-O3','-arch=sm_90']"), "use the key \"archs\""},
        {APP("'nvcc_flags':['--relocatable-device-code','true']"), "use the key \"rdc\""},
        {APP("'nvcc_flags':['-dlto']"), "use the key \"lto\""},
        {APP("'nvcc_flags':['-ccbin','x']"), "use the key \"tools.cxx\""},
        {APP("'inputs':['note.txt']"), "d:1:69: error: there is no file note.txt"},
        {APP("'public':{'inputs':['note.txt']}"), "did you mean \"notes.txt\"?"},
        {"{'defaults':{'inputs':['sub']},'targets':{}}", "d:1:24: error: sub is a folder"},
        {APP("'output':'../x'"), "no file in the build folder"},
        {APP("'output':'/tmp/x'"), "no file in the build folder"},
        {APP("'output':'build.ninja'"), "uses itself"},
        {APP("'output':'app.dir/x'"), "needs the name"},
        {APP("'device_link':true"), "has no \"device_link\""},
        {APP("'embed':{'a b':'app'}"), "no C identifier"},
        {"{'targets':{'../x':{'type':'static'}}}", "cannot name a target"},
        {"{'targets':{'all':{'type':'static'}}}", "uses itself"},
        {"{'targets':{'a':{'type':'static'},'b':{'type':'ptx','output':'liba.a'}}}",
         "the other stands at d:1:13"},
        {"{'targets':{'${stem}':{'type':'static','foreach':['**/a.cu']}}}", "(for sub/a.cu)"},
        {"{'options':{'root':{'default':1}},'targets':{}}", "built-in name"},
        {"{'vars':{'a':'${b}','b':'${a}'},'name':'${a}','targets':{}}", "defined by itself"},
        {"{'options':{'o':{'default':'a','choices':['a']}},'targets':{'t':{'type':'static','if':{'o':'b'}}}}",
         "can never be"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_null(resolve(cases[i][0]));
        assert_holds(error_text(), cases[i][1]);
    }
    Document document;
    assert_false(document_parse("d", (Bytes){"\xff\xfe{\0}\0", 6}, &document));
    assert_holds(error_text(), "UTF-16");
}

TEST(settings_apply_in_the_documented_order)
{
    const Target *app = last_target(
        "{'defaults':{'defines':['1'],'std':'c++14','when':[{'if':{},'defines':['2']}]},'targets':{"
        "'app':{'type':'executable','deps':['mid'],'public':{'defines':['5']},'defines':['6'],'//':0,"
        " 'when':[{'if':{'cuda':'>=12.9, "
        "<13'},'defines':['7'],'std':'c++20'},{'if':{'cuda':'<12.9'},'defines':['no']}],"
        " 'sources':['*.cu',{'path':'a.cu','defines':['8']}]},"
        "'mid':{'type':'static','deps':['low'],'defines':['private'],'public':{'defines':['4']}},"
        "'low':{'type':'static','public':{'defines':['3']}}}}");
    assert_int_equal(app->sources.count, 2);
    assert_list(app->sources.items[0].settings->lists[DEFINES], "1|2|3|4|5|6|7|8");
    assert_list(app->sources.items[1].settings->lists[DEFINES], "1|2|3|4|5|6|7");
    assert_string_equal(app->settings.std, "c++20");
}

TEST(variables_expand_and_stay_text)
{
    const Target *app =
        last_target("{'options':{'o':{'default':'a; echo b'},'none':{'default':''}},"
                    "'vars':{'list':{'command':'echo x y','split':true},'quoted':{'command':'echo ${o} "
                    "\\'${o}\\''},'unused':{'command':'false'}},"
                    "'targets':{'app':{'type':'executable','sources':['a.cu'],'defines':['P${list}','${none}'"
                    ",'$${o}$o','${quoted}']}}}");
    assert_list(app->settings.lists[DEFINES], "Px|Py|${o}$o|a; echo b a; echo b");
}

TEST(numbers_keep_their_spelling)
{
    const Target *app = last_target(
        "{'name':'1\\'2','options':{'a':{'default':2.0},'b':{'default':-1.10e2}},'vars':{'c':[true,7]},"
        "'targets':{'app':{'type':'executable','sources':['a.cu'],'defines':['A=${a}','B=${b}','${c}']}}}");
    assert_list(app->settings.lists[DEFINES], "A=2.0|B=-1.10e2|true|7");
}

static StrList glob_files(const char *pattern, StrList *watched)
{
    Globber globber = project_globber(watched);
    return glob_search(&globber, pattern);
}

TEST(globs_skip_build_folders_pins_and_hidden_files)
{
    StrList watched = {0};
    assert_list(glob_files("**/*.cu", &watched), "a.cu|b.cu|sub/a.cu|sub/deep/c.cu");
    assert_list(glob_files("**/*.ptx", &watched), "ptx/mine.ptx");
    assert_list(glob_files("sub/**", &watched), "sub/a.cu|sub/deep/c.cu");
    assert_true(list_has(watched, "sub/deep"));
    assert_int_equal(last_target(APP("'when':[{'if':{},'sources':['**'],'exclude':['sub/deep/**','ptx']}]"))
                         ->sources.count,
                     3);
}

TEST(versions_compare_as_numbers)
{
    const char *const inside[] = {">=12.4", "12", "==12.10", ">12.9 <13", "!=13", "<=12"};
    const char *const outside[] = {">=100.0", "<12.9", ">12", "12.1", "!=12.10"};
    bool holds = false;
    for (size_t i = 0; i < COUNT(inside); i++)
        assert_true(version_in_range("12.10.5", inside[i], &holds) && holds);
    for (size_t i = 0; i < COUNT(outside); i++)
        assert_true(version_in_range("12.10.5", outside[i], &holds) && !holds);
    assert_false(version_in_range("12", "~12", &holds));
}

TEST(inputs_add_up_as_files)
{
    const Target *app = last_target(
        "{'defaults':{'inputs':['./notes.txt']},'targets':{"
        "'gen':{'type':'command','run':['x'],'outputs':['${build}/t.bin'],'inputs':['b.cu'],"
        " 'when':[{'if':{},'inputs':['a.cu']}],'public':{'inputs':['${build}/*.bin']}},"
        "'next':{'type':'command','run':['x'],'outputs':['${build}/u'],'deps':['gen']},"
        "'app':{'type':'executable','deps':['next'],'inputs':['sub/**','notes.txt'],'exclude':['sub/deep'],"
        " 'sources':['a.cu',{'path':'b.cu','inputs':['${build}/u']}]}}}");
    assert_list(app->own_settings.lists[INPUTS], "sub/a.cu|notes.txt");
    assert_list(app->settings.lists[INPUTS], "notes.txt|build/t.bin|sub/a.cu");
    assert_list(app->sources.items[0].settings->lists[INPUTS], "notes.txt|build/t.bin|sub/a.cu");
    assert_list(app->sources.items[1].settings->lists[INPUTS], "notes.txt|build/t.bin|sub/a.cu|build/u");
    assert_list(app->all_deps.items[0]->inputs, "b.cu|a.cu");
    assert_list(app->all_deps.items[1]->inputs, "");
}

TEST(a_var_command_runs_again_after_a_move)
{
    const char *text = "{'vars':{'v':{'command':'echo $$'}},'name':'${v}','targets':{}}";
    cJSON *remembered = cJSON_CreateObject();
    const char *first = resolve_in("/no/build", remembered, text)->parts.items[0]->name;
    assert_string_equal(resolve_in("/no/build", remembered, text)->parts.items[0]->name, first);
    const char *second = resolve_in("/no/other", remembered, text)->parts.items[0]->name;
    assert_string_not_equal(second, first);
    assert_true(folder_enter("sub"));
    const char *third = resolve_in("/no/other", remembered, text)->parts.items[0]->name;
    assert_true(folder_enter(".."));
    assert_string_not_equal(third, second);
}

TEST(pc_files_are_watched_with_all_that_they_require)
{
    const char *const packages[][2] = {
        {"top", "Requires: mid >= 1"}, {"mid", "Requires.private: low"}, {"low", "Cflags: -DLOW"}};
    const char *folder = path_real(".p c");
    for (size_t i = 0; i < COUNT(packages); i++)
        file_write(str_format("%s/%s.pc", folder, packages[i][0]),
                   bytes_of(str_format("Name: n\nDescription: d\nVersion: 1\n%s\n", packages[i][1])));
    setenv("PKG_CONFIG_PATH", str_concat("sub/deep/missing:", folder), true);
    assert_list(last_target(APP("'pkg_config':['top >= 1']"))->settings.lists[DEFINES], "LOW");
    for (size_t i = 0; i < COUNT(packages); i++)
        assert_true(list_has(scope.watched, str_format("%s/%s.pc", folder, packages[i][0])));
    assert_true(list_has(scope.watched, folder));
    assert_true(list_has(scope.watched, "sub/deep"));
}

TEST(a_package_keeps_the_meaning_of_its_flags_order)
{
    file_write(".order/p.pc", bytes_of("Name: n\nDescription: d\nVersion: 1\n"
                                       "Cflags: -UA -DA=2 -DB -UB -DC=1 -DC=2\n"
                                       "Libs: -Wl,--start-group -la -Wl,--whole-archive /x/libb.a -l:libc.a "
                                       "-Wl,--no-whole-archive,-Bstatic,-ld,-Bdynamic,-soname,libe.so -lf "
                                       "-Wl,--end-group -Wl,--no-as-needed\n"));
    setenv("PKG_CONFIG_PATH", path_real(".order"), true);
    const StrList *lists = last_target(APP("'pkg_config':['p']"))->settings.lists;
    assert_list(lists[DEFINES], "C=2");
    assert_list(lists[HOST_FLAGS], "-UA|-DA=2|-UB");
    assert_list(lists[LIBS], "a|-Wl,--push-state,--whole-archive|/x/libb.a|-Wl,--pop-state|"
                             "-Wl,--push-state,--whole-archive|:libc.a|-Wl,--pop-state|"
                             "-Wl,--push-state,-Bstatic|d|-Wl,--pop-state|f");
    assert_list(lists[LINK_FLAGS], "-Wl,-soname,libe.so|-Wl,--no-as-needed");
}

TEST(a_mode_among_libs_ends_with_its_list)
{
    const Target *target =
        last_target(APP("'libs':['a','-Wl,-Bstatic','b'],'when':[{'if':{},'libs':['c']}]"));
    assert_list(target->settings.lists[LIBS], "a|-Wl,--push-state,-Bstatic|b|-Wl,--pop-state|c");
    assert_null(resolve(APP("'libs':['-Wl,-Bstatic,--gc-sections']")));
    assert_holds(error_text(), "put it into \"link_flags\"");
}

TEST(a_glob_watches_every_folder_that_decides_it)
{
    StrList watched = {0};
    assert_list(glob_files("*/a.cu", &watched), "sub/a.cu");
    assert_true(list_has(watched, "sub"));
    watched = (StrList){0};
    assert_list(glob_files("sub/deep/*.cu", &watched), "sub/deep/c.cu");
    assert_list(list_unique(watched), ".|sub|sub/deep");

    assert_true(folder_make(".links") && folder_make(".hop") && folder_make(".later"));
    assert_int_equal(symlink("../sub/deep/c.cu", ".hop/c"), 0);
    assert_int_equal(symlink("../.hop/c", ".links/c.cu"), 0);
    assert_int_equal(symlink("../.later/d.cu", ".links/dangling.cu"), 0);
    assert_int_equal(symlink("loop.cu", ".links/loop.cu"), 0);
    watched = (StrList){0};
    assert_list(glob_files(".links/*.cu", &watched), ".links/c.cu");
    const StrList folders = LIST(".hop", "sub/deep", ".later");
    EACH (folder, folders)
        assert_true(list_has(watched, path_real(*folder)));
}

TEST(many_targets_with_globs_take_little_memory)
{
    enum { TARGETS = 2000, MOST_KIB_EACH = 20 };
    for (int i = 0; i < TARGETS; i++)
        file_write(str_format(".many/k%d_.cu", i), bytes_of(""));
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_SELF, &before);
    const Target *last = last_target("{'targets':{'g${stem}':{'type':'command','foreach':['.many/"
                                     "*0_.cu'],'run':['x'],'outputs':['${build}/${stem}.c']},"
                                     "'${stem}':{'type':'static','foreach':['.many/*.cu'],'sources':['.many/"
                                     "${stem}*','${build}/${stem}*']}}}");
    getrusage(RUSAGE_SELF, &after);
    assert_int_equal(last->sources.count, 1);
    assert_list(scope.watched, ".|.many");
#ifndef CUNINJA_SANITIZE
    assert_in_range(after.ru_maxrss - before.ru_maxrss, 0, TARGETS * MOST_KIB_EACH);
#endif
}

TEST(a_glob_sees_what_a_var_command_has_made)
{
    file_write(".made/a.c", bytes_of(""));
    const Target *app =
        last_target("{'vars':{'v':{'command':'touch .made/b.c; echo .made'}},"
                    "'targets':{'app':{'type':'executable','sources':['.made/*.c','${v}/*.c']}}}");
    assert_int_equal(app->sources.count, 2);
}

int main(void)
{
    json_use_arena();
    const char *folder = folder_make_temporary();
    const StrList files =
        LIST("a.cu", "b.cu", ".hidden.cu", "notes.txt", "sub/a.cu", "sub/deep/c.cu", "dir.cu/x", "out/x.cu",
             "out/.cuninja/steps/x", ".cuninja/x.cu", "ptx/mine.ptx", "ptx/app/a.cu/compute_90.ptx");
    if (!folder || chdir(folder) != 0)
        return 1;
    EACH (file, files)
        file_write(*file, bytes_of(""));
    const struct CMUnitTest tests[] = {cmocka_unit_test(mistakes_are_named_at_their_place),
                                       cmocka_unit_test(a_comparison_in_a_condition_means_what_it_says),
                                       cmocka_unit_test(a_matrix_joins_foreach_conditions_and_list_vars),
                                       cmocka_unit_test(settings_apply_in_the_documented_order),
                                       cmocka_unit_test(variables_expand_and_stay_text),
                                       cmocka_unit_test(globs_skip_build_folders_pins_and_hidden_files),
                                       cmocka_unit_test(numbers_keep_their_spelling),
                                       cmocka_unit_test(versions_compare_as_numbers),
                                       cmocka_unit_test(inputs_add_up_as_files),
                                       cmocka_unit_test(a_var_command_runs_again_after_a_move),
                                       cmocka_unit_test(pc_files_are_watched_with_all_that_they_require),
                                       cmocka_unit_test(a_package_keeps_the_meaning_of_its_flags_order),
                                       cmocka_unit_test(a_mode_among_libs_ends_with_its_list),
                                       cmocka_unit_test(a_glob_watches_every_folder_that_decides_it),
                                       cmocka_unit_test(many_targets_with_globs_take_little_memory),
                                       cmocka_unit_test(a_glob_sees_what_a_var_command_has_made)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    folder_remove(folder);
    return failures;
}
