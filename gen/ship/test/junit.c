#include "ship/test/junit.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"

#include <iconv.h>
#include <string.h>

// Services refuse larger reports. The end of the output tells most.
enum { MOST_OUTPUT_BYTES = 256 * 1024, MILLISECONDS = 1000, REPLACEMENT = 0xfffd };

bool junit_discard(const char *path)
{
    const FileInfo info = file_info(path);
    if (info.is_folder)
        return fail("%s is a folder", path) || hint("--junit takes a file's name, such as results.xml");
    if (!info.is_regular || !info.size || path_below(path, "/dev"))
        return true;
    if (!str_ends(path, ".xml") && !strstr(str_or(file_text(path), ""), "<testsuite"))
        return fail("%s is there already, and is no test report", path) || hint("give --junit another name");
    return file_remove(path);
}

static void add_character(Buffer *xml, wchar_t code)
{
    const bool is_allowed = code >= ' ' ? code < 0xfffe || (code > 0xffff && code <= 0x10ffff)
                                        : code == '\t' || code == '\n' || code == '\r';
    if (!is_allowed)
        code = REPLACEMENT;
    if (code > '~' || strchr("<>&\"", (int)code))
        buffer_format(xml, "&#%d;", (int)code);
    else
        buffer_add_char(xml, (char)code);
}

static const char *escaped(Bytes text)
{
    Buffer xml = {0};
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    char *at = str_copy(text.data, text.size);
    for (size_t left = text.size; left;) {
        wchar_t code = REPLACEMENT;
        size_t room = sizeof code;
        iconv(decoder, &at, &left, &(char *){(char *)&code}, &room);
        // It is no UTF-8.
        if (room) {
            at++;
            left--;
        }
        add_character(&xml, code);
    }
    iconv_close(decoder);
    return buffer_text(&xml);
}

static const char *seconds(int64_t milliseconds)
{
    return str_format("%.3f", (double)milliseconds / MILLISECONDS);
}

static void add_output(Buffer *xml, Bytes output)
{
    const size_t cut = output.size > MOST_OUTPUT_BYTES ? output.size - MOST_OUTPUT_BYTES : 0;
    buffer_add(xml, "      <system-out>");
    if (cut)
        buffer_format(xml, "[the first %zu bytes are left out]\n", cut);
    buffer_format(xml, "%s</system-out>\n", escaped((Bytes){output.data + cut, output.size - cut}));
}

static void add_case(Buffer *xml, const char *suite, const JunitCase *test)
{
    buffer_format(xml, "    <testcase name=\"%s\" classname=\"%s\" time=\"%s\">\n",
                  escaped(bytes_of(test->name)), suite, seconds(test->result.milliseconds));
    if (test->result.outcome == TEST_NOT_RUN)
        buffer_add(xml, "      <error message=\"it has not run\"/>\n");
    else if (test->result.outcome == TEST_SKIPPED)
        buffer_add(xml, "      <skipped/>\n");
    else if (test->result.outcome != TEST_PASSED)
        buffer_format(xml, "      <failure message=\"it %s\"/>\n", escaped(bytes_of(test->cause)));
    if (test->output.size)
        add_output(xml, test->output);
    buffer_add(xml, "    </testcase>\n");
}

const char *junit_text(const char *suite, JunitCases cases)
{
    size_t counts[TEST_TIMED_OUT + 1] = {0};
    int64_t milliseconds = 0;
    Buffer body = {0};
    suite = escaped(bytes_of(suite));
    EACH (test, cases) {
        counts[test->result.outcome]++;
        milliseconds += test->result.milliseconds;
        add_case(&body, suite, test);
    }
    const char *totals =
        str_format("tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%s\"", cases.count,
                   counts[TEST_FAILED] + counts[TEST_TIMED_OUT], counts[TEST_NOT_RUN], counts[TEST_SKIPPED],
                   seconds(milliseconds));
    return str_format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite name=\"%s\" %s>\n%s"
        "  </testsuite>\n</testsuites>\n",
        totals, suite, totals, buffer_text(&body));
}
