#include "inspect/view/ncu.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/sass/disassembler.h"
#include "inspect/verify/saved_launches.h"

#include <string.h>

static Profile without_samples(const char *why)
{
    warn("the page has no stall samples: %s", why);
    return (Profile){.remark = str_format("No stall samples: %.*s", (int)strcspn(why, "\n"), why)};
}

static Profile profile_in(const char *folder, const char *ncu, const VerifyRequest *request)
{
    const char *report = path_join(folder, "launch.ncu-rep");
    // Locking the clocks would change the GPU for its other users.
    StrList tool = LIST(ncu, "--export", report, "--launch-count", "1", "--clock-control", "none");
    list_add_each(&tool, "--section",
                  LIST("SourceCounters", "Occupancy", "SpeedOfLight", "MemoryWorkloadAnalysis"));
    ProcessResult run = {0};
    if (!replay_saved_under(request, tool, OUTPUT_CAPTURE_BOTH, &run) && !run.output)
        return without_samples(str_trim(str_replace(error_text(), "cuninja: error: ", "")));
    if (run.status || !file_exists(report))
        return without_samples(str_format("ncu has failed\n%s", str_trim(str_or(run.output, ""))));
    const StrList import =
        LIST("env", "LC_ALL=C", ncu, "--import", report, "--csv", "--print-units", "base", "--page");
    StrList source = list_copy(import);
    StrList raw = list_copy(import);
    ADD(&source, "source", "--print-source", "sass");
    ADD(&raw, "raw");
    const char *source_page = process_run(source, NULL, OUTPUT_CAPTURE_BOTH).output;
    const Profile profile = profile_parse(source_page, process_run(raw, NULL, OUTPUT_CAPTURE_BOTH).output);
    if (!profile.instructions.count)
        return without_samples(str_format("ncu's report has none\n%s", str_trim(source_page)));
    return profile;
}

Profile ncu_profile(const Query *query, const Workspace *workspace, const char *toolkit, const char *symbol)
{
    if (!has_saved_launch(workspace, symbol))
        return (Profile){.remark = "For stall samples, save a launch with `cuninja capture`."};
    const char *ncu = cuda_program(toolkit, "ncu");
    if (!ncu)
        return without_samples("cannot find ncu, in the toolkit or on PATH");
    VerifyRequest request = {*query, query_gen_request(query), .side = side_named("compiler")};
    request.query.kernel = symbol;
    FOLDER_VISIT(visit, workspace->start);
    const char *folder = visit.is_inside ? folder_make_temporary() : NULL;
    if (!folder)
        return without_samples("there is no temporary folder");
    const Profile profile = profile_in(folder, ncu, &request);
    folder_remove(folder);
    return profile;
}
