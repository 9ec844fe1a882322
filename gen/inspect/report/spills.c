// Only ptxas -v counts spilled bytes, and that flag changes the cubin. So a build only notes where a cubin
// shows signs of spills, and ptxas runs once more when somebody asks for the figures.
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/list.h"
#include "base/path.h"
#include "base/subprocess.h"
#include "inspect/report/rows.h"
#include "run/step/usage.h"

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

static int count_one(void *context)
{
    const char *cubin = *(const char **)context;
    UsageRecord record = usage_read(cubin);
    const char *folder = folder_make_temporary();
    if (!folder)
        return 1;
    const bool ok = count_in(folder, cubin, &record);
    folder_remove(folder);
    return !ok;
}

bool spills_count(StrList cubins)
{
    const Pool pool = {cubins.items, cubins.count, sizeof *cubins.items, processor_count(),
                       .body = count_one};
    Interruption interruption;
    const bool ok = pool_run(pool, HEED_UNLESS_IGNORED, &interruption);
    if (interruption.signal)
        signals_die_of(interruption.signal);
    return ok || fail("cannot count the spills");
}
