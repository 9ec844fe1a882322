#include "step/head_start.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/identity.h"
#include "base/process.h"
#include "step/depfile.h"
#include "toolchain/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

// Under names of their own, since the taker starts by removing its scratch.
typedef struct {
    const char *text, *depfile;
    const char *receipt; // written last: the time at which the giver began, and a key
} Gift;

static Gift gift_for(const char *output)
{
    const char *text = str_concat(output, "_ahead.ii");
    return (Gift){text, depfile_path(text), str_concat(output, "_ahead")};
}

static const char *receipt_key(StrList preprocess)
{
    return str_concat(" ", hash_list(LIST(build_id(), hash_list(preprocess))));
}

// A step touches this file when it starts, and holds its lock while it runs.
static const char *record_of(const Step *step, const char *output)
{
    return layout_record(&step->layout, output, ".key");
}

static bool others_are_running(const Step *step)
{
    EACH (output, step->beside) {
        const int lock = file_try_lock(record_of(step, *output));
        if (lock >= 0) {
            close(lock);
            return false;
        }
    }
    return true;
}

// Where more sources are compiled, they keep the slots busy by themselves.
static bool is_first_in_build(const Step *step)
{
    const char *path = layout_in_state(&step->layout, "steps/head-start");
    return !file_holds(path, bytes_of(build_id())) && file_write(path, bytes_of(build_id()));
}

static void preprocess_ahead(Step *step)
{
    const Gift gift = gift_for(step->helped);
    const int64_t start = file_info(record_of(step, step->outputs.items[0])).changed;
    StrList argv = list_copy(step->helped_command);
    const char *planned = argv_value(argv, "-o");
    EACH (word, argv)
        *word = *word == planned ? gift.text : *word;
    depfile_request(gift.text, &argv);
    step->scratch = list_copy(step->scratch);
    ADD(&step->scratch, gift.receipt, gift.text, gift.depfile);
    // Warnings and errors are for the step itself to print.
    const ProcessResult result = process_run(argv, NULL, OUTPUT_CAPTURE_BOTH);
    if (!result.status && !*result.output)
        file_replace(gift.receipt,
                     bytes_of(str_format("%" PRId64 "%s", start, receipt_key(step->helped_command))));
}

void head_start_give(Step *step)
{
    // In a first build, the host compile waits for this step, and then fills the slot.
    if (!step->helped || !file_exists(step->helped) || !others_are_running(step))
        return;
    // Should the step start meanwhile, it waits here for the result.
    const int lock = file_try_lock(record_of(step, step->helped));
    if (lock < 0)
        return;
    const int64_t last_run = file_info(record_of(step, step->helped)).changed;
    if (file_changed_since(step->dependencies, last_run) && is_first_in_build(step))
        preprocess_ahead(step);
    close(lock);
}

bool head_start_take(Step *step)
{
    const Gift gift = gift_for(step->outputs.items[0]);
    const char *receipt = file_text(gift.receipt);
    char *key = NULL;
    const int64_t start = receipt ? strtoll(receipt, &key, 10) : 0;
    const bool taken = receipt && str_equal(key, receipt_key(step->command)) &&
                       file_rename(gift.text, argv_value(step->command, "-o")) &&
                       file_rename(gift.depfile, depfile_path(step->outputs.items[0])) &&
                       depfile_collect(step) && !file_changed_since(step->dependencies, start);
    // A giver that was killed has left its files behind.
    const StrList files = LIST(gift.receipt, gift.text, gift.depfile);
    EACH (file, files)
        unlink(*file);
    return taken;
}
