// Usage: driver FOLDER PTXAS FLAG...
// Makes FOLDER/spliced.cubin of before.ptx, before.cubin and after.ptx there, or prints why not.
// With FOLDER alone, restores split.cubin there, which ptxas has made on several threads.
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "run/splice/splice.h"
#include "run/splice/split_compile.h"

#include <stdio.h>

static int restore(const char *folder)
{
    Bytes cubin;
    if (!file_read(path_join(folder, "split.cubin"), &cubin))
        return 2;
    cubin = split_compile_restore(cubin, str_or(file_text(path_join(folder, "split.ptx")), ""));
    if (!cubin.size)
        return puts("it cannot be restored") < 0 ? 2 : 0;
    return file_write(path_join(folder, "spliced.cubin"), cubin) ? 0 : 2;
}

int main(int count, char **arguments)
{
    if (count == 2)
        return restore(arguments[1]);
    if (count < 3)
        return 2;
    const char *folder = arguments[1];
    SpliceJob job = {.before = file_text(path_join(folder, "before.ptx")),
                     .after = file_text(path_join(folder, "after.ptx")),
                     .folder = folder,
                     .cache = path_join(folder, "cache"),
                     .at_any_cost = true};
    for (int i = 2; i < count; i++)
        ADD(&job.command, arguments[i]);
    job.setup = hash_list(job.command);
    if (!job.before || !job.after || !file_read(path_join(folder, "before.cubin"), &job.cubin))
        return 2;
    const Spliced result = splice_kernels(&job);
    if (result.why_not)
        return puts(result.why_not) < 0 ? 2 : 0;
    return file_write(path_join(folder, "spliced.cubin"), result.cubin) ? 0 : 2;
}
