// cicc and cudafe++, each behind its own preprocessor.
#include "base/file.h"
#include "base/path.h"
#include "step/depfile.h"
#include "step/digest.h"
#include "step/kinds.h"
#include "step/tools.h"
#include "toolchain/names.h"
#include "toolchain/plan.h"
#include "toolchain/quirks.h"

static bool mend_stub(const Step *step)
{
    if (!step->frontend.stub)
        return true;
    const char *draft = layout_draft(step->frontend.stub);
    Bytes stub;
    if (!file_read(draft, &stub))
        return true;
    const Bytes mended = stub_mended(stub);
    return mended.size == stub.size || file_write(draft, mended);
}

static bool preprocess(Run *run, StrList *headers)
{
    StrList argv = list_copy(run->step.frontend.preprocess);
    tracker_will_run(&run->tracker, argv, step_own_files(&run->step));
    depfile_request(run, &argv);
    if (!tool_run(argv) || !depfile_collect(run, headers))
        return false;
    tracker_add_headers(&run->tracker, *headers);
    return depfile_make_for_caller(run, run->step.frontend.preprocess);
}

// The preprocessor's own arguments stay out of the key: what they change shows in its output.
bool run_frontend(Run *run)
{
    const Step *step = &run->step;
    StrList headers = {0};
    Digest digest;
    if (!preprocess(run, &headers) ||
        !digest_files(LIST(argv_value(step->frontend.preprocess, "-o")), &digest))
        return false;
    if (flags_record_places(step->frontend.preprocess) || flags_record_places(step->command))
        digest.places_matter = true;
    StrList copied = {0};
    if (flags_copy_source(step->command))
        copied = headers;
    if (tracker_can_skip(&run->tracker,
                         step_key(run, LIST(digest_key(digest), step->frontend.module), copied)))
        return true;
    return file_update(path_join(path_folder(step->outputs.items[0]), MODULE_ID_NAME),
                       bytes_of(step->frontend.module)) &&
           tool_run(with_launcher(run, step->command)) && mend_stub(step) &&
           outputs_install(run, step->command.items[0]);
}
