// The planner, against an nvcc, a host compiler and a linker that are shell scripts.
#include "unit.h"

#include "base/file.h"
#include "base/path.h"
#include "model/toolchain/archs.h"
#include "model/toolchain/nvcc_args.h"

#include <sys/stat.h>

static const char *folder;

static const char *fake(const char *name, const char *script)
{
    const char *path = path_join(folder, name);
    assert_true(file_replace(path, bytes_of(str_format("#!/bin/sh\ncd '%s'\n%s\n", folder, script))));
    assert_int_equal(chmod(path, 0755), 0);
    return path;
}

static int make_tools(void **state __attribute__((unused)))
{
    folder = folder_make_temporary();
    fake("ld", "echo '  --dependency-file FILE'");
    fake("g++", "echo \"$PWD/ld\"");
    fake("nvcc", "echo call >> calls\n"
                 "case $* in\n"
                 "*--list-gpu-code*) echo sm_80 sm_86 sm_90; exit;;\n"
                 "*86a* | *_30*) echo no; exit 1;;\n"
                 "esac\n"
                 "echo \"#$ $PWD/g++ -D__CUDACC_VER_MAJOR__=13 -c -x c++ a -o b\"");
    return 0;
}

static int remove_tools(void **state __attribute__((unused)))
{
    folder_remove(folder);
    return 0;
}

static Plan ask(void)
{
    Planner planner;
    Plan plan = {0};
    assert_true(planner_init(&planner, path_join(folder, "nvcc"), NULL, path_join(folder, "plans")) &&
                planner_ask(&planner, LIST("-c", "a.cu"), &plan));
    return plan;
}

static size_t nvcc_calls(void)
{
    return file_lines(path_join(folder, "calls")).count;
}

TEST(a_plan_knows_whether_its_linker_lists_inputs)
{
    assert_true(ask().linker_lists_inputs && ask().linker_lists_inputs);
    assert_int_equal(nvcc_calls(), 1);
    fake("ld", "echo old");
    assert_false(ask().linker_lists_inputs);
}

TEST(a_damaged_plan_is_asked_for_again)
{
    ask();
    const char *plans = path_join(folder, "plans");
    const char *cache = path_join(plans, folder_names(plans).items[0]);
    const char *whole = file_text(cache);
    const Bytes damaged[] = {
        {whole, 0}, {whole, strlen(whole) - 3}, bytes_of(str_replace(whole, "-o b", "-o c"))};
    for (size_t i = 0; i < COUNT(damaged); i++) {
        assert_true(file_write(cache, damaged[i]));
        const Plan plan = ask();
        assert_string_equal(argv_value(plan_host_step(&plan)->argv, "-o"), "b");
        assert_int_equal(nvcc_calls(), i + 2);
    }
}

static bool find_tools(Toolchain *toolchain, Program *culprit)
{
    const char *const chosen[PROGRAM_COUNT] = {[PROGRAM_NVCC] = path_join(folder, "nvcc"),
                                               [PROGRAM_CC] = "true",
                                               [PROGRAM_CXX] = path_join(folder, "g++")};
    return toolchain_find(chosen, path_join(folder, "plans"), toolchain, culprit);
}

TEST(the_culprit_is_found_by_asking)
{
    Toolchain toolchain;
    Program culprit = PROGRAM_COUNT;
    fake("nvcc", "echo host compiler; exit 1");
    fake("g++", "echo '#define __cplusplus 1'");
    assert_false(find_tools(&toolchain, &culprit));
    assert_int_equal(culprit, PROGRAM_NVCC);
    fake("nvcc", "echo other words; exit 1");
    fake("g++", "exit 1");
    assert_false(find_tools(&toolchain, &culprit));
    assert_int_equal(culprit, PROGRAM_CXX);
    assert_holds(error_text(), "other words");
}

TEST(a_refused_architecture_is_found_by_asking)
{
    Toolchain toolchain;
    Program culprit = PROGRAM_COUNT;
    assert_true(find_tools(&toolchain, &culprit));
    fail("earlier");
    assert_true(arch_check_offered(&toolchain, (Arch){"90a", true, false}));
    assert_holds(error_text(), "earlier");
    assert_false(arch_check_offered(&toolchain, (Arch){"86a", true, true}));
    assert_holds(error_text(), "does not know the architecture 86a");
    assert_false(arch_check_offered(&toolchain, (Arch){"30", true, true}));
    assert_holds(error_text(), "has dropped the architecture 30");
}

// The names of the launcher's words, the compiler and the arguments.
static const char *command_parts(const char *text)
{
    CompilerCommand command;
    if (!compiler_command_read(str_replace(text, "@", folder), &command))
        return "none";
    EACH (word, command.launcher)
        *word = path_name(*word);
    return str_format("%s:%s:%s", list_join(command.launcher, "|"), path_name(command.compiler),
                      list_join(command.arguments, "|"));
}

TEST(a_compiler_may_have_a_launcher_and_arguments)
{
    fake("odd cxx", "");
    fake("distcc", "");
    fake("arm-linux-g++-12", "");
    const char *const cases[][2] = {{"@/odd cxx", ":odd cxx:"},
                                    {"@/distcc '@/odd cxx' -isystem x", "distcc:odd cxx:-isystem|x"},
                                    {"@/distcc @/arm-linux-g++-12 -m64", "distcc:arm-linux-g++-12:-m64"},
                                    {"env -u A B=x-gcc @/g++ '-DC=1 2'", "env|-u|A|B=x-gcc:g++:-DC=1 2"},
                                    {"A=1 @/g++", "env|A=1:g++:"},
                                    {"no-such-launcher @/g++", "none"},
                                    {"env no-such-g++", "none"},
                                    {"@/g++ 'open", "none"},
                                    {" ", "none"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(command_parts(cases[i][0]), cases[i][1]);
}

TEST(roles_fall_into_groups)
{
    assert_true(nvcc_option_is_about_deps(NVCC_DEP_PHONY) && nvcc_option_is_mode(NVCC_UNSPLIT_MODE));
    assert_true(nvcc_option_shapes_compile(NVCC_OTHER) && nvcc_option_shapes_compile(NVCC_PTXAS_FLAGS));
    assert_false(nvcc_option_is_about_deps(NVCC_THREADS) || nvcc_option_is_mode(NVCC_INPUT));
    assert_true(nvcc_option_shapes_compile(NVCC_RDC) && nvcc_option_is_for_link(NVCC_SHARED));
    assert_false(nvcc_option_shapes_compile(NVCC_SHARED) || nvcc_option_is_for_link(NVCC_RDC));
}

#define WITH_TOOLS(test) cmocka_unit_test_setup_teardown(test, make_tools, remove_tools)

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_TOOLS(a_compiler_may_have_a_launcher_and_arguments),
                                       WITH_TOOLS(a_plan_knows_whether_its_linker_lists_inputs),
                                       WITH_TOOLS(a_damaged_plan_is_asked_for_again),
                                       WITH_TOOLS(the_culprit_is_found_by_asking),
                                       WITH_TOOLS(a_refused_architecture_is_found_by_asking),
                                       cmocka_unit_test(roles_fall_into_groups)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
