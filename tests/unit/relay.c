#include "unit.h"

#include "run/folder/relay.h"

#include <string.h>

#define COMMAND "exec /bin/cuninja step -B . -C .. --home /p --for ninja compile -- cc k.c\n"

static const char *filtered(const char *text, size_t piece_size)
{
    CommandFilter filter = {0};
    Buffer shown = {0};
    for (size_t left = strlen(text); left;) {
        const size_t size = left < piece_size ? left : piece_size;
        const Bytes piece = command_filter(&filter, (Bytes){text, size});
        buffer_add_bytes(&shown, piece.data, piece.size);
        text += size;
        left -= size;
    }
    return buffer_text(&shown);
}

static void the_command_goes_however_the_output_is_cut(void **state __attribute__((unused)))
{
    const char *output = "[1/2] CC k.c\nFAILED: k.o \n" COMMAND "k.c:1: error\n"
                         "\033[31mFAILED: [code=1] \033[0mj.o \n" COMMAND "j.c:1: error\n";
    for (size_t size = 1; size <= strlen(output); size++)
        assert_string_equal(filtered(output, size), str_replace(output, COMMAND, ""));
}

static void a_tools_own_words_and_unfinished_progress_lines_stay(void **state __attribute__((unused)))
{
    const char *output = "FAILED: 3 checks\nexec was refused\n" COMMAND "\r[2/2] LINK app\033[K";
    assert_string_equal(filtered(output, 1), output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_command_goes_however_the_output_is_cut),
        cmocka_unit_test(a_tools_own_words_and_unfinished_progress_lines_stay)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
