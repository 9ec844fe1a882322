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

static bool mend_stub(const Run *run)
{
    if (!run->step.frontend.stub)
        return true;
    const char *draft = layout_draft(run->step.frontend.stub);
    Bytes stub;
    if (!file_read(draft, &stub))
        return true;
    const Bytes mended = stub_mended(stub);
    return mended.size == stub.size || file_write(draft, mended);
}

static bool preprocess(Run *run)
{
    StrList argv = list_copy(run->step.frontend.preprocess);
    depfile_request(run->step.outputs.items[0], &argv);
    return tool_run(argv) && depfile_collect(run);
}

// The preprocessor's own arguments stay out of the key: what they change shows in its output.
bool run_frontend(Run *run)
{
    Digest digest;
    if (!preprocess(run) || !digest_files(LIST(argv_value(run->step.frontend.preprocess, "-o")), &digest))
        return false;
    digest.places_matter |=
        flags_record_places(run->step.frontend.preprocess) || flags_record_places(run->step.command);
    const char *key = str_concat(
        digest_key(digest), key_of(run, run->step.command,
                                   flags_copy_source(run->step.command) ? run->dependencies : (StrList){0}));
    if (outputs_are_current(run, key))
        return true;
    return file_update(path_join(path_folder(run->step.outputs.items[0]), MODULE_ID_NAME),
                       bytes_of(run->step.frontend.module)) &&
           tool_run(with_launcher(run, run->step.command)) && mend_stub(run) &&
           outputs_install(run, run->step.command.items[0]) && outputs_remember(run, key);
}
