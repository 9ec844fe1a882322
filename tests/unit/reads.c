// What tools read without reporting it.
#include "sandbox.h"

#include "rules/fresh/reads.h"

static ArgumentReads reads_of(const char *arguments)
{
    return reads_of_arguments(list_split(str_concat("tool ", arguments), " "));
}

TEST(an_argument_that_names_a_file_is_an_input)
{
    put("tool", "");
    put("file", "");
    put("folder/inner", "");
    const StrList naming = LIST("file", "-include file", "-Tfile", "-Wl,-T,file", "-Wl,--version-script=file",
                                "-Xlinker --dynamic-list=file", "-fsanitize-ignorelist=file",
                                "--image3=kind=elf,sm=90,file=./none,x=file", "-specs=file", "-DX file");
    EACH (arguments, naming)
        assert_list(list_unique(reads_of(*arguments).files), "file");
    const StrList others = LIST("", "missing", "folder", "-DX=file", "-D file", "-MF file", "-Wl,-Map=file",
                                "-Wl,-soname,file", "-Wa,--MD,file", "-fopt-info-all=file", "-MF");
    EACH (arguments, others)
        assert_list(reads_of(*arguments).files, "");
}

TEST(response_files_are_read_through)
{
    put("outer", "-I'a b' @inner\n-Wl,@linker @outer");
    put("inner", "-isystem deep -fplugin=p.so @outer");
    put("linker", "-T script");
    put("script", "");
    const ArgumentReads reads = reads_of("-Ibefore @outer -Iafter");
    assert_list(reads.files, "outer|inner|linker|script");
    assert_list(reads.header_folders, "before|a b|deep|after");
    assert_true(reads.never_skip);
}

TEST(nvidias_options_files_are_read_through)
{
    put("one", "-I\"a b\" -optf two");
    put("two", "-Ic");
    const StrList spellings = LIST("--options-file one", "--options-file=one", "-optf one", "-optf=one,two",
                                   "-Xptxas --options-file=one");
    EACH (arguments, spellings) {
        const ArgumentReads reads = reads_of(*arguments);
        assert_list(list_unique(reads.files), "one|two");
        assert_list(reads.header_folders, "a b|c");
    }
}

TEST(folders_and_libraries_are_listed)
{
    const ArgumentReads reads =
        reads_of("-Ia -I b -iquote c -isystemd -idirafter e -Wp,-If -Lx -L y -Wl,-L,z -lm -l:exact.a");
    assert_list(reads.header_folders, "a|b|c|d|e|f");
    assert_list(reads.library_folders, "x|y|z");
    assert_list(reads.libraries, "libm.so|libm.a|exact.a");
}

TEST(what_cannot_be_known_is_never_skipped)
{
    const StrList unknowable =
        LIST("-fplugin=p.so", "-fpass-plugin=p.so", "-Xclang -load -Xclang p.so", "-wrapper gdb", "-Bbin",
             "-specs=s", "--specs=s", "--config c", "-fmodules-ts", "-fprebuilt-module-path=m");
    EACH (arguments, unknowable) {
        assert_true(reads_of(*arguments).never_skip);
        assert_false(reads_of(*arguments).uses_profile);
    }
    const StrList profiles = LIST("-fprofile-use", "-fprofile-dir=d", "-fprofile-instr-use",
                                  "-fprofile-sample-use=p", "-fauto-profile", "-fbranch-probabilities");
    EACH (arguments, profiles) {
        assert_true(reads_of(*arguments).never_skip);
        assert_true(reads_of(*arguments).uses_profile);
    }
    assert_false(reads_of("-O3 -g -fPIC -fprofile-generate -lm -D -fplugin -c k.cu").never_skip);
}

TEST(each_file_of_a_profile_is_an_input)
{
    put("profile/a.gcda", "");
    put("profile/b.gcda", "");
    assert_list(reads_of("-fprofile-use=profile").files, "profile|profile/a.gcda|profile/b.gcda");
    assert_list(reads_of("-fprofile-use=not-yet").files, "not-yet");
}

TEST(native_code_depends_on_the_processor)
{
    assert_true(reads_of("-march=native").targets_this_processor);
    assert_true(reads_of("-Xcompiler -mtune=native").targets_this_processor);
    assert_false(reads_of("-march=x86-64 -DARCH=native").targets_this_processor);
    assert_true(*processor_description());
    // It changes from one reading to the next.
    assert_null(strstr(processor_description(), "MHz"));
}

TEST(sources_show_what_they_probe_for)
{
    put("a.h", "#if defined(__has_include) && __has_include(<x/y.h>)\n"
               "#elif __has_include ( \"z.h\" ) || __has_include_next(<next.h>)\n"
               "#ifdef __has_include\n#include \"plain.h\"\n");
    put("b.h", "#if __has_include(<x/y.h>)\n__has_include(<");
    put("sysroot/c.h", "#if __has_include(<installed.h>)\n");
    const SourceReads reads =
        reads_of_sources(LIST("a.h", "missing.h", "b.h", path_join(layout.root, "sysroot/c.h")));
    assert_list(reads.probes, "x/y.h|z.h|next.h");
    assert_false(reads.embeds_files);
}

TEST(sources_show_what_they_embed)
{
    put("data.bin", "");
    const StrList lines = LIST("asm(\".incbin \\\"data.bin\\\"\\n\");", "INCBIN(name, \"data.bin\");",
                               "INCTXT(name, \"data.bin\");", "asm(\".include \\\"data.bin\\\"\");",
                               "asm(R\"(.include \"data.bin\")\");");
    EACH (line, lines) {
        put("k.cu", *line);
        const SourceReads reads = reads_of_sources(LIST("k.cu"));
        assert_true(reads.embeds_files);
        assert_list(reads.likely_data, "data.bin");
    }
    put("k.cu", "asm(\".incbin \" NAME);\nputs(\"data.bin\");");
    const SourceReads unnamed = reads_of_sources(LIST("k.cu"));
    assert_true(unnamed.embeds_files);
    assert_list(unnamed.likely_data, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_SANDBOX(an_argument_that_names_a_file_is_an_input),
                                       IN_SANDBOX(response_files_are_read_through),
                                       IN_SANDBOX(nvidias_options_files_are_read_through),
                                       IN_SANDBOX(folders_and_libraries_are_listed),
                                       IN_SANDBOX(what_cannot_be_known_is_never_skipped),
                                       IN_SANDBOX(each_file_of_a_profile_is_an_input),
                                       IN_SANDBOX(native_code_depends_on_the_processor),
                                       IN_SANDBOX(sources_show_what_they_probe_for),
                                       IN_SANDBOX(sources_show_what_they_embed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
