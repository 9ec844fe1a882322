#include "inspect/report/spills.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "run/step/usage.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static bool count_in(const char *folder, const char *cubin, UsageRecord *record)
{
    const SpillQuestion question = record->question;
    const char *copy = path_join(folder, "counted.ptx");
    Bytes ptx;
    if (!file_read(question.ptx, &ptx) || !str_equal(hash_bytes(ptx), question.hash))
        return true;
    StrList argv = list_copy(question.command);
    ADD(&argv, "-v", copy, "-o", path_join(folder, "counted.cubin"));
    if (!file_write(copy, ptx))
        return false;
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    if (result.status)
        return fail("ptxas -v failed on %s, where ptxas did not: %s", question.ptx, result.output);
    cubin_add_spills(&record->now, result.output);
    return usage_answer(cubin, record);
}

static bool count_one(const char *cubin)
{
    UsageRecord record = usage_read(cubin);
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const bool ok = count_in(folder, cubin, &record);
    folder_remove(folder);
    return ok;
}

static _Noreturn void count_share(StrList cubins, size_t first, size_t stride)
{
    for (size_t i = first; i < cubins.count; i += stride) {
        if (!count_one(cubins.items[i])) {
            error_print();
            _exit(1);
        }
    }
    _exit(0);
}

bool spills_count(StrList cubins)
{
    cpu_set_t allowed;
    size_t workers = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    if (workers > cubins.count)
        workers = cubins.count;
    VEC(pid_t) children = {0};
    bool ok = process_keep_statuses();
    fflush(NULL);
    for (size_t i = 0; ok && i < workers; i++) {
        const pid_t child = fork();
        if (child == 0)
            count_share(cubins, i, workers);
        ok = child > 0;
        if (ok)
            PUSH(&children, child);
    }
    EACH (child, children) {
        int status = 0;
        if (!process_wait(*child, &status) || status)
            ok = false;
    }
    return ok || fail("cannot count the spills");
}
