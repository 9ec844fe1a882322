#include "workspace/difference.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/terminal.h"

#include <stdio.h>

static bool run_diff(StrList argv, const char *old, const char *new, OutputMode mode, ProcessResult *result)
{
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const StrList paths = LIST(path_join(folder, "old"), path_join(folder, "new"));
    const bool ok = file_write(paths.items[0], bytes_of(old)) && file_write(paths.items[1], bytes_of(new));
    list_extend(&argv, paths);
    fflush(stdout);
    if (ok)
        *result = process_run(argv, NULL, mode);
    folder_remove(folder);
    return ok && result->status <= 1;
}

bool difference_print(StrList labels, const char *old, const char *new)
{
    StrList argv = LIST("diff", "-u", "--ignore-space-change");
    list_add_each(&argv, "--label", labels);
    if (terminal_has_colour())
        ADD(&argv, "--color");
    return run_diff(argv, old, new, OUTPUT_INHERIT, &(ProcessResult){0});
}

bool difference_align(const char *old, const char *new, const char **alignment)
{
    const StrList argv =
        LIST("diff", "--old-line-format=-", "--new-line-format=+", "--unchanged-line-format==");
    ProcessResult result = {0};
    const bool ok = run_diff(argv, old, new, OUTPUT_CAPTURE_STDOUT, &result);
    *alignment = result.output;
    return ok;
}
