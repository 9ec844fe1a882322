// Copying a plan's entries into a prefix.
#include "sandbox.h"

#include "model/project/linker_options.h"
#include "ship/install/copying.h"

static InstallEntries entries_of(InstallEntry first, InstallEntry second)
{
    InstallEntries entries = {0};
    PUSH(&entries, first);
    PUSH(&entries, second);
    return entries;
}

static const InstallEntry text = {ENTRY_TEXT, "text", .to = "lib/a.pc"};

static const char *prefix(void)
{
    return path_join(layout.root, "../prefix");
}

static const char *written(InstallEntry entry)
{
    Installed installed = {0};
    if (!install_entries(entries_of(text, entry), prefix(), &installed))
        return error_text();
    StrList names = {0};
    EACH (path, installed.written)
        ADD(&names, path_below(*path, prefix()));
    return list_join(names, " ");
}

TEST(only_what_differs_is_written)
{
    const InstallEntry program = {ENTRY_PROGRAM, "build/app", .to = "bin/app"};
    put("build/app", "1");
    assert_string_equal(written(program), "lib/a.pc bin/app");
    assert_int_equal(access("../prefix/bin/app", X_OK), 0);
    assert_string_equal(written(program), "");
    put("build/app", "2");
    assert_string_equal(written(program), "bin/app");
    assert_string_equal(text_in("../prefix/bin/app"), "2");
}

TEST(of_a_projects_root_only_the_headers_go_whatever_their_names)
{
    put("a.h", "");
    put("a.cu", "#include \"a.h\"\n");
    put("Makefile", "# include the rules\ninclude rules.mk\n");
    put("lib/Dense", "#pragma once\n");
    put(".hidden/b.h", "");
    assert_string_equal(written((InstallEntry){ENTRY_HEADERS, ".", .to = "include"}),
                        "lib/a.pc include/a.h include/lib/Dense");
}

TEST(beside_sources_only_headers_go_and_what_they_include)
{
    const InstallEntry tree = {ENTRY_TREE, "src", "include", .excluded = LIST("src/private")};
    put("src/l/a.h", "#include \"templates.cu\"\n#include <l/table.def>\n");
    put("src/l/templates.cu", "");
    put("src/l/table.def", "");
    put("src/private/b.h", "");
    put("src/CMakeLists.txt", "");
    put("src/notes.txt", "");
    put("src/l/a.cpp", "");
    assert_string_equal(written(tree), "lib/a.pc include/l/a.h include/l/table.def include/l/templates.cu");
    assert_true(file_remove("src/l/a.cpp"));
    assert_string_equal(written(tree), "include/notes.txt");
}

TEST(a_linkers_option_is_taken_in_every_spelling)
{
    StrList folders = {0};
    const StrList rest = linker_options_take_run_path(
        LIST("-Wl,-z,now,-rpath,a:b", "-Xlinker", "--rpath=c", "-Wl,-rpath", "-Wl,d", "-Xlinker", "-R",
             "-Xlinker", "e", "-Wl,-rpath-link,f", "-Xlinker", "-s", "-pie"),
        &folders);
    assert_string_equal(list_join(folders, " "), "a b c d e");
    assert_string_equal(list_join(rest, " "), "-Wl,-z,now -Wl,-rpath-link,f -Xlinker -s -pie");
}

TEST(a_failure_leaves_no_file)
{
    assert_holds(written((InstallEntry){ENTRY_FILE, "missing", .to = "lib/b"}), "cannot read missing");
    assert_int_equal(folder_names("../prefix/lib").count, 0);
    assert_holds(written((InstallEntry){ENTRY_TEXT, "other", .to = "lib/a.pc"}), "would be installed as");
    point_link("../prefix/bin", layout.root);
    assert_holds(written((InstallEntry){ENTRY_TEXT, "", .to = "bin/b"}), "leads out of the prefix");
    assert_false(file_exists("b"));
    assert_int_equal(folder_names("../prefix/lib").count, 0);
}

TEST(a_plan_whose_package_would_not_work_is_refused)
{
    InstallPlan plan = {.entries = entries_of(text, text)};
    assert_true(install_plan_check(&layout, &plan, prefix()));
    assert_false(install_plan_check(&layout, &plan, layout.root));
    plan.obstacles = LIST("a flag names a folder");
    assert_true(install_plan_write(&layout, &plan));
    plan = install_plan_read(&layout);
    assert_false(install_plan_check(&layout, &plan, prefix()));
    assert_holds(error_text(), "a flag names a folder");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SANDBOX(only_what_differs_is_written),
        IN_SANDBOX(of_a_projects_root_only_the_headers_go_whatever_their_names),
        IN_SANDBOX(beside_sources_only_headers_go_and_what_they_include),
        IN_SANDBOX(a_linkers_option_is_taken_in_every_spelling),
        IN_SANDBOX(a_failure_leaves_no_file),
        IN_SANDBOX(a_plan_whose_package_would_not_work_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
