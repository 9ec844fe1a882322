// cicc and cudafe++, each behind its own preprocessor.
#include "base/file.h"
#include "base/path.h"
#include "step/depfile.h"
#include "step/digest.h"
#include "step/kinds.h"
#include "step/skip.h"
#include "step/tools.h"
#include "toolchain/names.h"
#include "toolchain/plan.h"
#include "toolchain/quirks.h"

static bool mend_stub(const Step *step)
{
    const char *draft = layout_draft(LAST(step->outputs));
    Bytes stub;
    if (!str_ends(LAST(step->outputs), "/" STUB_NAME) || !file_read(draft, &stub))
        return true;
    const Bytes mended = stub_mended(stub);
    return mended.size == stub.size || file_write(draft, mended);
}

static bool preprocess(Step *step)
{
    StrList argv = list_copy(step->command);
    depfile_request(step->outputs.items[0], &argv);
    return tool_run(argv) && depfile_collect(step);
}

// The preprocessor's own arguments stay out of the key: what they change shows in its output.
bool run_frontend(Step *step)
{
    Digest digest;
    if (!preprocess(step) || !digest_files(LIST(argv_value(step->command, "-o")), &digest))
        return false;
    digest.places_matter |= flags_record_places(step->command) || flags_record_places(step->then);
    const char *key = str_concat(
        digest_key(digest),
        key_of(step, step->then, flags_copy_source(step->then) ? step->dependencies : (StrList){0}));
    if (outputs_are_current(step, key))
        return true;
    return file_update(path_join(path_folder(step->outputs.items[0]), MODULE_ID_NAME),
                       bytes_of(step->module)) &&
           tool_run(with_launcher(step, step->then)) && mend_stub(step) &&
           outputs_install(step, step->then.items[0]) && outputs_remember(step, key);
}
