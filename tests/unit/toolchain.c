#include "unit.h"

#include "adopt/wrapper/invocation.h"
#include "formats/binary/fatbin.h"
#include "model/toolchain/archs.h"
#include "model/toolchain/nvcc_syntax.h"
#include "model/toolchain/quirks.h"
#include "model/toolchain/rewrite.h"

// Shaped like nvcc's, in an order that no version has.
#define PLAN                                                                                                 \
    "#$ CICC_PATH=/t k\n"                                                                                    \
    "#$ g++ -E -x c++ -D \"CUNINJA_DEFINES\" CUNINJA_SOURCE.cu -o CUNINJA_KEEP/d.ii\n"                       \
    "#$ \"$CICC_PATH/cicc\" -arch compute_80 --gen_module_id_file --stub_file_name CUNINJA_KEEP/s.c "        \
    "CUNINJA_KEEP/d.ii -o CUNINJA_KEEP/x.ptx\n"                                                              \
    "#$ ptxas -o CUNINJA_KEEP/x.cubin -arch=sm_90 -DCUNINJA_FLAG_0_ CUNINJA_KEEP/x.ptx\n"                    \
    "#$ rm CUNINJA_KEEP/x.fatbin\n"                                                                          \
    "#$ fatbinary --create=CUNINJA_KEEP/x.fatbin --image=file=CUNINJA_KEEP/x.cubin\n"                        \
    "#$ g++ -E -x c++ CUNINJA_SOURCE.cu -o CUNINJA_KEEP/h.ii\n"                                              \
    "#$ cudafe++ --gen_c_file_name CUNINJA_KEEP/h.cpp --stub_file_name s.c CUNINJA_KEEP/h.ii\n"              \
    "#$ g++ -c -x c++ CUNINJA_KEEP/h.cpp -o CUNINJA_KEEP/result.o\n"

static Recipe rewritten(const char *plan)
{
    Recipe recipe = {.request = {.defines = LIST("A=\"$a, b\"")}, .plan = plan_parse(plan)};
    recipe_rewrite(&recipe, LIST("-x,y"));
    return recipe;
}

static StrList filled(StrList patterns)
{
    return pattern_fill_all(patterns, &(Bindings){{"k.cu", "/k.cu", "D", "k", "_id"}});
}

TEST(a_plan_is_followed_by_its_files)
{
    const Recipe recipe = rewritten(PLAN);
    const RecipeStep *steps = recipe.steps.items;
    assert_null(recipe.unknown);
    assert_int_equal(recipe.steps.count, 5);
    assert_list(filled(steps[0].preprocess), "g++|-E|-x|c++|-DA=\"$a, b\"|k.cu|-o|D/k.compute_80.ii");
    assert_list(filled(steps[0].argv), "/t "
                                       "k/cicc|-arch|compute_80|--stub_file_name|D/stub.inc_tmp|D/"
                                       "k.compute_80.ii|-o|D/k.compute_80.cicc_tmp");
    assert_list(filled(files_paths(steps[2].inputs)), "D/k.cudafe|D/stub.inc");
    assert_list(filled(files_paths(steps[3].inputs)), "D/k.compute_80.ptx");
    assert_list(filled(files_paths(steps[3].outputs)), "D/k.compute_80.sm_90.cubin");
    assert_true(list_has(steps[3].argv, "-x,y"));
}

TEST(what_is_not_known_is_not_guessed)
{
    assert_string_equal(rewritten(PLAN "#$ \"/bin/tileiras\" x\n").unknown, "tileiras");
    assert_non_null(rewritten(str_replace(PLAN, "cudafe++ ", "cudafe++ --new CUNINJA_KEEP/new ")).unknown);
    assert_non_null(rewritten(PLAN "#$ g++ -E -x c++ a -o CUNINJA_KEEP/unread.ii\n").unknown);
    assert_non_null(rewritten(str_replace(PLAN, "-arch=sm_90", "-arch=sm_90 `id`")).unknown);
}

TEST(only_the_names_in_a_stubs_line_markers_are_escaped)
{
    assert_string_equal(stub_mended(bytes_of("# 1 \"a\"b\\.cu\"\nf(\"\\n\");\n# 2\n# 3 \"\"")).data,
                        "# 1 \"a\\\"b\\\\.cu\"\nf(\"\\n\");\n# 2\n# 3 \"\"");
}

static Invocation invoked(const char *line)
{
    NvccArgs args = {0};
    assert_true(nvcc_args_parse(list_split(line, " "), &args, &(StrList){0}));
    return invocation_read(args);
}

TEST(command_lines_are_read_as_nvcc_reads_them)
{
    const Invocation call = invoked(
        "-lineinfo -lm -I inc -Xcompiler -c -t4 --x=cu --device-c src/a.cpp -include b.h -odir o -O 3");
    assert_int_equal(call.mode, NVCC_COMPILE);
    assert_true(call.relocatable);
    assert_list(call.inputs, "src/a.cpp");
    assert_int_equal(invocation_language(&call, "src/a.cpp"), LANGUAGE_CUDA);
    assert_string_equal(invocation_output(&call, "src/a.cpp"), "o/a.o");
    assert_false(list_has(nvcc_args_for_plan(call.args), "-t4"));
    assert_int_equal(invoked("-ptx -cubin a.cu").mode, NVCC_UNSPLIT_MODE);
    assert_int_equal(invoked("a.cu").mode, NVCC_LINK);
    assert_list(nvcc_value_items("a,b\\,c,\"d,e\""), "a|b,c|\"d,e\"");
}

TEST(flags_in_a_variable_keep_their_quotes)
{
    StrList words = {0};
    assert_true(nvcc_split_variable(" -DA='1 2'\t-DB=\"x  y\"z a\\ b \"c\\\" d\" ", &words));
    assert_list(words, "-DA='1|2'|-DB=\"x  y\"z|a\\|b|\"c\\\" d\"");
    assert_false(nvcc_split_variable("-DA=\\\"a\\\"", &words));
    assert_false(nvcc_split_variable("-DA=\"a\\\\\"", &words));
}

TEST(architectures_are_always_explicit)
{
    Archs archs = {0};
    const StrList spellings = LIST("90a-real", "sm_80", "80-real");
    EACH (spelling, spellings)
        assert_true(archs_add(NULL, *spelling, NULL, &archs));
    assert_list(archs_flags(archs, PRODUCT_OBJECT, false),
                "-gencode|arch=compute_90a,code=[sm_90a]|-gencode|arch=compute_80,code=[sm_80,compute_80]");
}

// Those of some architectures that the entry suits; with a "?" where nvlink must be asked.
static const char *suited(FatbinEntry entry)
{
    DeviceCode code = {0};
    PUSH(&code.entries, entry);
    const StrList archs = LIST("80", "86", "87", "90", "90a", "100", "100a", "100f", "103", "103a", "120");
    StrList found = {0};
    EACH (arch, archs) {
        const ArchFit fit = device_code_fit(&code, str_concat("sm_", *arch));
        if (fit != FIT_NONE)
            ADD(&found, str_concat(*arch, fit == FIT_UNSURE ? "?" : ""));
    }
    return list_join(found, " ");
}

TEST(only_usable_code_serves_a_device_link)
{
    assert_string_equal(suited((FatbinEntry){FATBIN_CUBIN, 80, .suffix = 0}), "80 86? 87?");
    assert_string_equal(suited((FatbinEntry){FATBIN_CUBIN, 86, .suffix = 0}), "86 87?");
    assert_string_equal(suited((FatbinEntry){FATBIN_CUBIN, 90, .suffix = 'a'}), "90? 90a");
    assert_string_equal(suited((FatbinEntry){FATBIN_CUBIN, 100, .suffix = 'a'}), "100? 100a 100f?");
    assert_string_equal(suited((FatbinEntry){FATBIN_CUBIN, 100, .suffix = 'f'}), "100 100a 100f 103? 103a?");
    assert_string_equal(suited((FatbinEntry){FATBIN_PTX, 100, .suffix = 0}), "100 100a 100f 103 103a 120");
    assert_string_equal(suited((FatbinEntry){FATBIN_PTX, 100, .suffix = 'a'}), "100a");
    assert_string_equal(suited((FatbinEntry){FATBIN_PTX, 100, .suffix = 'f'}), "100 100a 100f 103 103a");
}

TEST(architectures_are_read_as_people_type_them)
{
    static const char *const cases[][2] = {{"86", "86 real ptx"},
                                           {"8.6", "86 real"},
                                           {"8.6+PTX", "86 real ptx"},
                                           {"10.0f", "100f real"},
                                           {"9.0a-virtual", "90a ptx"},
                                           {"sm_90", "90 real ptx"},
                                           {"compute_90", "90 ptx"},
                                           {"8", ""},
                                           {"8.", ""},
                                           {".86", ""},
                                           {"8.60", ""},
                                           {"8.6.0", ""},
                                           {"8.6+", ""},
                                           {"Ampere", ""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        Arch arch = {0};
        arch_parse(cases[i][0], &arch);
        assert_string_equal(
            list_join(LIST(arch.number, arch.real ? "real" : NULL, arch.ptx ? "ptx" : NULL), " "),
            cases[i][1]);
    }
}

TEST(the_oldest_architecture_must_serve_the_others)
{
    static const char *const cases[][2] = {{"100 86 90a", "86"},
                                           {"100a 100 100f", "100"},
                                           {"103 100f 100a", "100f"},
                                           {"100f 120", ""},
                                           {"90a 100", ""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const StrList numbers = list_split(cases[i][0], " ");
        Archs archs = {0};
        EACH (number, numbers)
            archs_merge(&archs, (Arch){*number, true, true});
        assert_string_equal(archs_keep_oldest(&archs) ? LAST(archs).number : "", cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_plan_is_followed_by_its_files),
                                       cmocka_unit_test(what_is_not_known_is_not_guessed),
                                       cmocka_unit_test(only_the_names_in_a_stubs_line_markers_are_escaped),
                                       cmocka_unit_test(command_lines_are_read_as_nvcc_reads_them),
                                       cmocka_unit_test(flags_in_a_variable_keep_their_quotes),
                                       cmocka_unit_test(architectures_are_always_explicit),
                                       cmocka_unit_test(architectures_are_read_as_people_type_them),
                                       cmocka_unit_test(the_oldest_architecture_must_serve_the_others),
                                       cmocka_unit_test(only_usable_code_serves_a_device_link)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
