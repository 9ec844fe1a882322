// What is handed to ptxas for a splice, and what is refused before it runs. splice.bats tests the cubins.
#include "unit.h"

#include "run/splice/cubin_editor.h"
#include "run/splice/excerpt.h"
#include "run/splice/supported.h"

static const char module[] = ".version 8.0\n.target sm_90\n"
                             ".global .u32 used;\n.global .u32 other;\n.shared .u32 common;\n"
                             ".func inner();\n"
                             ".func outer() { call inner; }\n"
                             ".func inner() { mov 1; }\n"
                             ".func spare();\n"
                             ".func spare() { mov 2; }\n"
                             ".entry a() { call outer; ld used; mov 3; }\n"
                             ".entry b() { ld other; mov 4; { // callseq 1\n} }\n"
                             ".entry c() { ld common; mov 5; /* } */ }\n";

static const Bytes no_cubin = {"", 0};

static const char *edit(const char *from, const char *to, Excerpt *excerpt)
{
    return excerpt_make(module, str_replace(module, from, to), no_cubin, excerpt);
}

TEST(an_excerpt_has_the_kernel_what_it_calls_and_all_variables)
{
    Excerpt excerpt;
    assert_null(edit("mov 3", "mov 9", &excerpt));
    assert_list(excerpt.changed, "a");
    assert_list(excerpt.reached, "a|outer|inner");
    assert_list(excerpt.unused, "other|common|spare");
    assert_string_equal(str_trim(excerpt.after.data),
                        ".version 8.0\n.target sm_90\n"
                        ".global .u32 used;\n.global .u32 other;\n.shared .u32 common;\n"
                        ".func inner();\n.func outer() { call inner; }\n.func inner() { mov 1; }\n\n\n"
                        ".entry a() { call outer; ld used; mov 9; }");
    assert_string_equal(excerpt.before.data, str_replace(excerpt.after.data, "mov 9", "mov 3"));
}

TEST(a_changed_device_function_changes_its_callers)
{
    Excerpt excerpt;
    assert_null(edit("mov 1", "mov 9", &excerpt));
    assert_list(excerpt.changed, "inner|outer|a");
    assert_int_equal(excerpt.changed_kernels, 1);
    assert_int_equal(excerpt.kernels, 3);
}

TEST(changes_that_may_reach_other_kernels_are_refused)
{
    static const char *const cases[][3] = {
        {".u32 other", ".u64 other", "other has changed"},
        {".global .u32 other;", "", "come or gone"},
        {".entry b", ".entry d", "come, gone or moved"},
        {"mov 4", "call spare", "b makes other calls"},
        {"mov 5", "mov 9", "the shared variable common"},
        {"mov 4", "p: .callprototype", "through pointers"},
        {"mov 4", "{", "braces"},
        {"callseq 1", "callseq 2", "no function has changed"},
    };
    Excerpt excerpt;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_holds(str_or(edit(cases[i][0], cases[i][1], &excerpt), "accepted"), cases[i][2]);
}

TEST(ptxas_sees_a_comment_that_it_would_refuse)
{
    Excerpt excerpt;
    assert_null(edit("callseq 1", "callseq \xc3\xa9", &excerpt));
    assert_list(excerpt.changed, "b");
}

// The names, the symbols, and 8 bytes of code in a segment.
static Buffer small_cubin(void)
{
    enum {
        NAMES = 64,
        SYMBOLS = 96,
        CODE = 128,
        SECTIONS = 136,
        SEGMENTS = SECTIONS + 4 * sizeof(Elf64_Shdr)
    };
    static const char names[CODE - NAMES] = "\0.shstrtab\0.symtab\0.text.k";
    const Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64},
                               .e_type = ET_EXEC,
                               .e_machine = EM_CUDA,
                               .e_version = 129,
                               .e_phoff = SEGMENTS,
                               .e_shoff = SECTIONS,
                               .e_phnum = 1,
                               .e_shnum = 4,
                               .e_shstrndx = 1};
    const Elf64_Shdr sections[] = {{0},
                                   {1, SHT_STRTAB, 0, 0, NAMES, SYMBOLS - NAMES, 0, 0, 1, 0},
                                   {11, SHT_SYMTAB, 0, 0, SYMBOLS, sizeof(Elf64_Sym), 1, 0, 8, 0},
                                   {19, SHT_PROGBITS, SHF_ALLOC, 0, CODE, 8, 0, 0, 128, 0}};
    const Elf64_Phdr segment = {PT_LOAD, PF_R, CODE, 0, 0, 8, 8, 8};
    Buffer file = {0};
    buffer_add_bytes(&file, (const char *)&header, sizeof header);
    buffer_add_bytes(&file, names, sizeof names);
    buffer_add(&file, "the code");
    buffer_add_bytes(&file, (const char *)sections, sizeof sections);
    buffer_add_bytes(&file, (const char *)&segment, sizeof segment);
    return file;
}

TEST(a_section_grows_with_its_segment)
{
    const Buffer file = small_cubin();
    CubinEditor cubin;
    assert_true(editor_read(buffer_bytes(&file), &cubin));
    assert_true(bytes_equal(editor_write(&cubin), buffer_bytes(&file)));
    section_set(editor_section(&cubin, ".text.k"), bytes_of("longer code"));
    const Bytes grown = editor_write(&cubin);
    assert_true(editor_read(grown, &cubin));
    assert_true(bytes_are(editor_section(&cubin, ".text.k")->content, "longer code"));
    Elf64_Phdr segment;
    memcpy(&segment, grown.data + cubin.elf.header.e_phoff, sizeof segment);
    assert_int_equal(segment.p_filesz, strlen("longer code"));
}

TEST(a_cubin_that_is_cut_short_is_refused)
{
    const Buffer file = small_cubin();
    const Bytes whole = buffer_bytes(&file);
    assert_true(bytes_equal(graft(whole, whole, (StrList){0}, (LineChanges){0}), whole));
    for (size_t size = 0; size < file.size; size++) {
        const Bytes cut = {str_copy(file.data, size), size};
        assert_int_equal(graft(cut, whole, (StrList){0}, (LineChanges){0}).size, 0);
    }
}

TEST(only_what_has_been_compared_is_spliced)
{
    Buffer file = small_cubin();
    const Bytes cubin = buffer_bytes(&file);
    assert_null(why_uncompared(LIST("ptxas", "-arch=sm_120", "--fmad", "false", "-maxrregcount=32"), cubin));
    assert_holds(why_uncompared(LIST("ptxas", "-arch=sm_90", "--compile-only"), cubin),
                 "with --compile-only");
    assert_holds(why_uncompared(LIST("ptxas", "-arch=sm_75"), cubin), "for sm_75 with CUDA 12.9");
    number_put(&file, offsetof(Elf64_Ehdr, e_version), 4, 124);
    assert_holds(why_uncompared(LIST("ptxas", "-arch=sm_90"), cubin), "for sm_90 with CUDA 12.4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_excerpt_has_the_kernel_what_it_calls_and_all_variables),
        cmocka_unit_test(a_changed_device_function_changes_its_callers),
        cmocka_unit_test(changes_that_may_reach_other_kernels_are_refused),
        cmocka_unit_test(ptxas_sees_a_comment_that_it_would_refuse),
        cmocka_unit_test(a_section_grows_with_its_segment),
        cmocka_unit_test(a_cubin_that_is_cut_short_is_refused),
        cmocka_unit_test(only_what_has_been_compared_is_spliced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
