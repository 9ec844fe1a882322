#include "inspect/verify/saved_launches.h"

#include "base/file.h"
#include "formats/binary/demangle.h"
#include "inspect/sides/cubins.h"
#include "inspect/verify/collection.h"

#include <sys/stat.h>

enum { STAT_BLOCK = 512 };

static bool refuse_unsaved(const Session *session, const Collection *collection, size_t number)
{
    const char *program = session->command.argv.items[0];
    const char *kernel = session->request->query.kernel;
    const int status = collection->process.status;
    if (collection->incidents.count)
        return fail("cannot capture %s: %s", kernel, collection->incidents.items->reason);
    if (status)
        return fail("%s %s before launch %zu of %s", program, process_ending(status), number, kernel);
    if (collection->launches)
        return fail("there is no launch %zu: %s launched %s %zu time%s", number, program, kernel,
                    collection->launches, collection->launches == 1 ? "" : "s");
    return fail("%s never launched %s%s", program, kernel,
                collection->started ? "" : ": it did not start CUDA");
}

static StrList unchanged_variables(const KernelCode *code, const Capture *capture)
{
    StrList names = {0};
    const KernelVariables variables = kernel_module_variables(code);
    for (size_t i = 0; i < capture->variables.count; i++) {
        const KernelVariable *variable = variables_find(variables, capture->variables.items[i]);
        if (variable && variable_has_initial_value(variable, capture_region_bytes(capture, i)))
            ADD(&names, variable->name);
    }
    return names;
}

static bool keep(const KernelPair *pair, const char *saved, NewCapture *made)
{
    const KernelCode *code = &pair->code[VERSION_YOURS];
    struct stat status;
    made->path = saved_launch_path(pair->scope.workspace, pair->symbol);
    if (!capture_open(saved, &made->capture))
        return false;
    const CaptureNote note = {made->capture.id, unit_identity(pair->unit), code->parameters,
                              unchanged_variables(code, &made->capture)};
    made->disk_size =
        stat(saved, &status) == 0 ? (uint64_t)status.st_blocks * STAT_BLOCK : made->capture.file.size;
    capture_close(&made->capture);
    return captures_folder_make(pair->scope.workspace) && file_rename(saved, made->path) &&
           capture_note_write(made->path, &note);
}

static bool capture_in(Session *session, size_t number, NewCapture *made)
{
    const VerifyRequest *request = session->request;
    PairSearch search;
    if (!session_build(session, CHOOSE_ANY_ALONE, &search))
        return false;
    CollectionPlan plan = {session->cupti, .only = number,
                           .timeout = request->timeout ? request->timeout : DEFAULT_TIMEOUT};
    EACH (pair, search.pairs) {
        if (pair->why_not)
            return fail("cannot capture %s: %s", demangle(pair->symbol), pair->why_not);
        // A later edit may use any of them.
        plan_watch(&plan, pair->symbol, kernel_module_variables(&pair->code[VERSION_YOURS]));
    }
    Collection collection;
    KernelPairs pairs = {0};
    if (!collection_run(&plan, session->command, request->output, session->scratch, &collection))
        return false;
    made->process = collection.process;
    if (!collection.captures.count)
        return refuse_unsaved(session, &collection, number);
    if (!collection_identify(&collection, collection.captures.items, &search, &pairs))
        return fail("cannot capture %s: %s", request->query.kernel, error_as_reason());
    if (pairs.count != 1)
        return fail("the program has several copies of %s", request->query.kernel) ||
               hint("--target chooses one");
    return keep(pairs.items, collection.captures.items->path, made);
}

bool capture_command(const VerifyRequest *request, size_t number, NewCapture *made)
{
    Session session;
    const bool ok = session_open(&session, request) && capture_in(&session, number, made);
    session_close(&session);
    return ok;
}
