// The host compiler: on the host half of a CUDA source, and on C, C++ and assembly.
#include "base/file.h"
#include "base/path.h"
#include "model/toolchain/plan.h"
#include "model/toolchain/quirks.h"
#include "model/toolchain/side_files.h"
#include "rules/fresh/reads.h"
#include "run/step/depfile.h"
#include "run/step/digest.h"
#include "run/step/guarded.h"
#include "run/step/kinds.h"
#include "run/step/sharing.h"
#include "run/step/tools.h"

#include <unistd.h>

// clang's own assembler cannot.
static bool assembler_lists_inputs(const Step *step)
{
    const ProcessResult result =
        process_run(LIST(step->command.items[0], "-print-prog-name=cc1"), NULL, OUTPUT_CAPTURE_BOTH);
    return !result.status && *result.output == '/';
}

static void replace_word(StrList argv, const char *from, const char *to)
{
    EACH (word, argv)
        if (str_equal(*word, from))
            *word = to;
}

// gcc puts the source's extension into the names of its dumps, and nvcc's host source is a .cpp file.
static bool give_source_nvccs_name(Run *run, StrList *argv)
{
    const char *source = LAST(run->step.inputs);
    const char *link = temporary_link(run, source, "host.cudafe1.cpp");
    if (!link)
        return false;
    replace_word(*argv, source, link);
    ADD(argv, "-iquote", path_folder(source));
    return true;
}

// Compilers differ in how they name side files, and write those names into the object. So this one gets the
// output that nvcc would give it, and the object is then moved to the temporary.
static bool run_for_caller(Run *run, StrList argv)
{
    const Step *step = &run->step;
    const char *temporary = layout_temporary(step->outputs.items[0]);
    // A compiler writes one depfile only.
    if (!flags_for_depfile(argv).is_asked)
        depfile_request(run, &argv);
    else if (!depfile_make_apart(run, step->command))
        return false;
    if (step->kind == STEP_HOST && flags_have_dumps(argv) && !give_source_nvccs_name(run, &argv))
        return false;
    if (str_equal(step->callers_file, temporary))
        return tool_run(argv);
    replace_word(argv, temporary, step->callers_file);
    Bytes object;
    return tool_run(argv) && file_load(step->callers_file, &object) && file_remove(step->callers_file) &&
           file_write(temporary, object);
}

static bool run_with_listing(Run *run, StrList argv)
{
    const Step *step = &run->step;
    if (!step->callers_file) {
        depfile_request(run, &argv);
        if (step->kind == STEP_HOST && !step->launcher)
            return tool_run_shared(run, (SharedTool){SHARE_HOST_COMPILER, .argv = argv});
        return tool_run(argv);
    }
    const DepfileFlags depfile = flags_for_depfile(argv);
    if (!run_for_caller(run, argv))
        return false;
    return step->kind != STEP_HOST || !depfile.is_asked ||
           depfile_name_sources(run, str_or(depfile.path, path_with_extension(step->callers_file, ".d")));
}

// No preprocessor runs, so there is no depfile.
static bool is_plain_assembly(const Step *step)
{
    return str_equal(argv_value(step->command, "-x"), "assembler");
}

static bool run_compiler(Run *run, bool asks_assembler, StrList *headers)
{
    const Step *step = &run->step;
    const char *listing = str_concat(step->outputs.items[0], "_embedded");
    // A cache would neither see the embedded files nor write their list.
    StrList argv = list_copy(step->command);
    if (asks_assembler)
        ADD(&argv, "-Xassembler", "--MD", "-Xassembler", listing);
    else
        argv = with_launcher(run, argv);
    if (is_plain_assembly(step) ? !tool_run(argv)
                                : !run_with_listing(run, argv) || !depfile_collect(run, headers))
        return false;
    if (!asks_assembler)
        return true;
    StrList embedded = {0};
    if (!depfile_take(run, listing, &embedded))
        return false;
    tracker_add(&run->tracker, SEEN_INPUT, embedded);
    // The assembler searches the working folder, and then those of -I.
    tracker_add(&run->tracker, SEEN_PROBE, embedded);
    tracker_add(&run->tracker, SEEN_FOLDER, LIST("."));
    return true;
}

// `embeds` is what the sources that are known beforehand say.
static bool compile(Run *run, SourceReads embeds, StrList *headers)
{
    const Step *step = &run->step;
    if (step->callers_file && reads_of_arguments(step->command).uses_profile)
        tracker_will_read(&run->tracker, LIST(path_with_extension(step->callers_file, ".gcda")));
    if (!embeds.embeds_files) {
        if (!run_compiler(run, false, headers))
            return false;
        embeds = reads_of_sources(*headers);
    }
    if (embeds.embeds_files) {
        const bool asks_assembler = assembler_lists_inputs(step);
        run->step.launcher = NULL;
        run->tracker.found.never_skip = true;
        if (!asks_assembler)
            tracker_will_read(&run->tracker, embeds.likely_data);
        if (!run_compiler(run, asks_assembler, headers))
            return false;
    }
    tracker_add_headers(&run->tracker, *headers);
    return outputs_install(run, step->command.items[0]);
}

// Split debug information, coverage notes and the like. No record holds those of the nvcc wrapper's caller,
// whose Makefile may move them.
static void add_side_files(Run *run)
{
    const StrList extensions = LIST(".dwo", ".gcno", ".su");
    EACH (extension, extensions) {
        const char *path = path_with_extension(run->step.outputs.items[0], *extension);
        if (file_exists(path))
            tracker_add(&run->tracker, SEEN_SIDE_FILE, LIST(path));
    }
}

// A wrapper script can add -g where no flag shows it, so the object is asked too.
static bool object_records_places(const Step *step)
{
    Bytes object;
    return file_read(step->outputs.items[0], &object) && bytes_contain(object, ".debug_line");
}

static const char *host_key(const Run *run, Digest digest, StrList headers)
{
    const Step *step = &run->step;
    digest.places_matter =
        digest.places_matter || flags_record_places(step->command) || object_records_places(step);
    StrList files = LIST(fatbin_wrapper_path(run));
    list_extend(&files, headers);
    return step_key(run, LIST(digest_key(digest)), files);
}

// Where it cannot be known what the compiler reads, it runs whenever the source is compiled, as under nvcc.
static void follow_the_source(Run *run)
{
    EACH (input, run->step.inputs) {
        const Record record = record_read(layout_record(&run->layout, *input));
        tracker_add(&run->tracker, SEEN_INPUT, record_names(&record, SEEN_HEADER));
    }
}

bool run_host(Run *run)
{
    Tracker *tracker = &run->tracker;
    Digest digest;
    if (!write_fatbin_wrapper(run) || !digest_files(run->step.inputs, &digest))
        return false;
    const SourceReads embeds = embeds_of_intermediates(run->step.inputs);
    StrList headers = record_names(&tracker->last, SEEN_HEADER);
    // Not all side files are known, and the caller may have deleted or overwritten any of them.
    if (run->step.callers_file)
        tracker->found.never_skip = true;
    const bool may_skip = !embeds.embeds_files && tracker_searches_hold(tracker);
    if (may_skip && tracker_can_skip(tracker, host_key(run, digest, headers))) {
        tracker_add_headers(tracker, headers);
    } else {
        if (!compile(run, embeds, &headers))
            return false;
        tracker->found.key = NULL;
        if (!tracker->found.never_skip)
            tracker->found.key = host_key(run, digest, headers);
    }
    if (tracker->found.never_skip)
        follow_the_source(run);
    add_side_files(run);
    return true;
}

// The compiler takes NAME.gch for NAME, if the source itself or -include asks for it, and reports neither.
static void add_precompiled_headers(Run *run)
{
    StrList included = {0};
    const char *source = run->step.inputs.items[0];
    const StrList spellings = includes_of_source(source);
    EACH (name, spellings)
        ADD(&included, str_concat(*name, ".gch"));
    tracker_may_find(&run->tracker, included, path_folder(source));
    StrList forced = {0};
    const ArgumentReads reads = reads_of_arguments(run->step.command);
    EACH (name, reads.forced_headers)
        ADD(&forced, str_concat(*name, ".gch"), str_concat(*name, ".pch"));
    tracker_may_find(&run->tracker, forced, ".");
}

// For clang's assembler, which does not list them.
static void add_assembly_includes(Run *run, StrList headers)
{
    StrList files = list_copy(run->step.inputs);
    list_extend(&files, headers);
    for (size_t i = 0; i < files.count; i++) {
        const StrList found = tracker_may_find(&run->tracker, includes_of_assembly(files.items[i]), ".");
        EACH (file, found)
            list_add_unique(&files, *file);
    }
}

bool run_compile(Run *run)
{
    const Step *step = &run->step;
    if (!guard_leftovers(run))
        return false;
    if (step->compile.has_no_headers)
        return tool_run(step->command) && outputs_install(run, step->command.items[0]);
    StrList known = record_names(&run->tracker.last, SEEN_HEADER);
    list_extend(&known, step->inputs);
    StrList headers = {0};
    const bool is_assembly = str_starts(str_or(argv_value(step->command, "-x"), ""), "assembler");
    SourceReads embeds = reads_of_sources(known);
    // Directives take more spellings there than in C's strings, so the assembler is always asked.
    if (is_assembly)
        embeds.embeds_files = true;
    if (!compile(run, embeds, &headers))
        return false;
    if (is_assembly)
        add_assembly_includes(run, headers);
    add_precompiled_headers(run);
    add_side_files(run);
    return true;
}
