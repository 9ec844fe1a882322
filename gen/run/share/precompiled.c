// One precompiled header for the host compiles whose text begins alike. GCC may warn of more with it than
// without, never of less, so only a silent compile counts.
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/subprocess.h"
#include "formats/depfile.h"
#include "formats/ptx/module_id.h"
#include "model/toolchain/plan.h"
#include "model/toolchain/side_files.h"
#include "run/share/attempt.h"
#include "run/share/host_text.h"
#include "run/share/siblings.h"
#include "run/share/supported.h"
#include "run/warm/protocol.h"

#include <string.h>
#include <unistd.h>

// Endings of a group's files. The header itself is never there, so a compiler that rejects the image fails.
#define HEADER ".h"
#define IMAGE ".h.gch"
#define OFFSETS ".offsets" // of the module id in the image; written last
#define DEPFILE ".d"
#define READS ".reads" // the fingerprint of the files in that
#define NOISE ".noise" // there once a compile with it has printed messages

// Precompiling takes about three times as long as compiling.
enum { START_COST = 3 };
// Of shared text. A smaller header saves less than it costs to wait for the job's return.
enum { LEAST_FOR_A_LOAN = 2 * 1024 * 1024 };

typedef struct {
    const SharedBuild *build;
    const char *place;
    StrList flags; // the compiler with all but its files
    Pieces header;
    int64_t start; // of the step
} Precompilation;

static bool image_is_ready(const char *place)
{
    return file_exists(str_concat(place, OFFSETS));
}

// Fails if the id has got into a string that names a scope, from which a constant may have been computed.
static bool find_module_ids(Bytes image, Buffer *offsets)
{
    const size_t size = strlen(NEUTRAL_MODULE_ID);
    const char *end = image.data + image.size;
    for (const char *at = image.data; (at = memmem(at, (size_t)(end - at), NEUTRAL_MODULE_ID, size));
         at += size) {
        if (at + size < end && at[size] == ':')
            return false;
        buffer_format(offsets, "%zu ", (size_t)(at - image.data));
    }
    return true;
}

// Those that the compiler has listed in `depfile`, but for the build's own.
static StrList headers_in(const SharedBuild *build, const char *depfile)
{
    const StrList paths = depfile_parse(str_or(file_text(depfile), "")).paths;
    StrList headers = {0};
    EACH (path, paths)
        if (!path_below(*path, build->folder))
            ADD(&headers, *path);
    return headers;
}

// cudafe++'s output includes a few of the toolkit's headers.
static const char *reads_fingerprint(const Precompilation *work)
{
    return files_fingerprint(headers_in(work->build, str_concat(work->place, DEPFILE)));
}

static const char *publish(const Precompilation *work)
{
    const char *place = work->place;
    enum { LONGEST_SETTING = 100000 };
    Bytes image;
    Buffer offsets = {0};
    if (!file_map(str_concat(place, IMAGE), &image))
        return "the precompiled header cannot be read";
    if (!find_module_ids(image, &offsets) || offsets.size > LONGEST_SETTING)
        return "its headers spell out names in an unnamed namespace";
    const StrList headers = headers_in(work->build, str_concat(place, DEPFILE));
    const char *reads = reads_fingerprint(work);
    EACH (header, headers)
        if (file_info(*header).changed > work->start)
            return str_concat(*header, " has only just changed");
    if (!file_write(str_concat(place, READS), bytes_of(reads)) ||
        !file_replace(str_concat(place, OFFSETS), buffer_bytes(&offsets)))
        return NO_FOLDER;
    return NULL;
}

static const char *first_diagnostic(const char *messages)
{
    const StrList lines = list_split(messages, "\n");
    EACH (line, lines)
        if (str_matches(*line, " (warning|error): "))
            return *line;
    return "the compiler fails or prints messages";
}

static const char *precompile(const Precompilation *work)
{
    enum { LOOK_MILLISECONDS = 100 };
    const char *source = str_concat(work->place, ".text");
    ProcessSpec spec = {.argv = list_copy(work->flags),
                        .settings = LIST(str_concat("TMPDIR=", work->build->folder))};
    ADD(&spec.argv, "-x", "c++-header", source, "-o", str_concat(work->place, IMAGE), "-MD", "-MT", "x",
        "-MF", str_concat(work->place, DEPFILE));
    SubprocessSet set;
    if (!file_write_pieces(source, work->header) || !process_redirect(&spec, OUTPUT_CAPTURE_BOTH) ||
        !subprocesses_open(&set, HEED_UNLESS_IGNORED))
        return NO_FOLDER;
    const Subprocess *compiler =
        subprocesses_start(&set, (SubprocessSpec){process_become, &spec, SIGKILL, true});
    while (compiler && compiler->is_running)
        if (subprocesses_wait(&set, NO_DESCRIPTOR, LOOK_MILLISECONDS).signal ||
            shared_build_is_over(work->build))
            subprocesses_end(&set, compiler, SIGKILL);
    const char *messages = process_output(&spec, OUTPUT_CAPTURE_BOTH, 0).output;
    if (!compiler || compiler->status || *messages)
        return str_concat("as its headers are precompiled, ", first_diagnostic(messages));
    return publish(work);
}

static int precompile_detached(void *context)
{
    const Precompilation *work = context;
    const char *failure = precompile(work);
    if (failure && !shared_build_is_over(work->build))
        work_give_up(work->place, failure);
    return 0;
}

// With cores to spare, a cold compile is done sooner than the header. So no step waits for that, but for the
// one that starts it on a small machine.
static void start_precompiling(Precompilation *work, int lock)
{
    enum { LOOK_MICROSECONDS = 10000 };
    const bool has_started = shared_build_detach(precompile_detached, work, lock);
    close(lock);
    while (has_started && processor_count() <= FEW_CORES && work_is_starting(work->place))
        usleep(LOOK_MICROSECONDS);
}

static StrList flags_of(StrList argv, const char *source)
{
    const StrList others = flags_for_depfile(argv).others;
    const char *object = argv_value(argv, "-o");
    StrList flags = {0};
    EACH (word, others)
        if (!str_equal(*word, source) && !str_equal(*word, object) && !str_equal(*word, "-o"))
            ADD(&flags, *word);
    return flags;
}

static const char *take_outputs(Attempt *attempt, const Precompilation *work, const char *source)
{
    const StrList argv = attempt->tool->argv;
    const char *listing = path_join(attempt->folder, "depfile");
    Bytes object;
    if (!file_exists(listing) || !file_read(path_join(attempt->folder, "object"), &object))
        return "it leaves out an output";
    if (bytes_contain(object, NEUTRAL_MODULE_ID) || bytes_contain(object, ALIAS_MARK))
        return "the object holds a name from the shared header";
    if (!file_holds(str_concat(work->place, READS), bytes_of(reads_fingerprint(work))))
        return "a header has changed since it was precompiled";
    StrList paths = LIST(source);
    list_extend(&paths, headers_in(work->build, str_concat(work->place, DEPFILE)));
    list_extend(&paths, headers_in(work->build, listing));
    const char *depfile = depfile_text((Depfile){"x", paths}, paths.count);
    PUSH(&attempt->outputs, {argv_value(argv, "-o"), pieces_of(object), false});
    PUSH(&attempt->outputs, {argv_value(argv, "-MF"), pieces_of(bytes_of(depfile)), true});
    return NULL;
}

// One source may have warnings of its own. With two, the group is likely to be compiled twice throughout.
static const char *note_noise(const char *place, Bytes messages)
{
    if (file_exists(str_concat(place, NOISE)))
        work_give_up(place, "compiles with its precompiled header print messages");
    (void)file_write(str_concat(place, NOISE), bytes_of(""));
    return str_concat("with a precompiled header, ", first_diagnostic(messages.data));
}

// The object names its source, so the rest has that name too.
static const char *compile_rest(Attempt *attempt, const Precompilation *work, Bytes rest)
{
    const Step *step = attempt->tool->step;
    const char *source = LAST(step->inputs);
    const char *path = path_join(attempt->folder, path_name(source));
    const char *offsets = file_text(str_concat(work->place, OFFSETS));
    if (!offsets)
        return str_or(work_failure(work->place), "its headers are still being precompiled");
    if (!file_write(path, rest))
        return NO_FOLDER;
    StrList argv = LIST(work->flags.items[0], "-iquote", path_folder(source), "-include",
                        str_concat(work->place, HEADER));
    list_extend(&argv, list_tail(work->flags, 1));
    ADD(&argv, path, "-o", path_join(attempt->folder, "object"), "-MD", "-MT", "x", "-MF",
        path_join(attempt->folder, "depfile"));
    const Outcome outcome = launch_new(argv, LIST(str_format(HOLD_IMAGE "=%s" IMAGE, work->place),
                                                  str_concat(HOLD_PATCH "=", step->host.module),
                                                  str_concat(HOLD_PATCH_AT "=", offsets)));
    if (outcome.status < 0) {
        work_give_up(work->place, "the compiler does not map its precompiled header");
        return outcome.reason;
    }
    if (outcome.status || outcome.messages.size)
        return note_noise(work->place, outcome.messages);
    (void)file_remove(str_concat(work->place, NOISE));
    return take_outputs(attempt, work, source);
}

const char *attempt_host_compiler(Attempt *attempt)
{
    const SharedTool *tool = attempt->tool;
    // The host code for a hand-written PTX file or a device link is the toolkit's own stub.
    if (!tool->step->inputs.count || !list_has(tool->argv, LAST(tool->step->inputs)))
        return "it compiles no source of the project's";
    const char *source = LAST(tool->step->inputs);
    Bytes original;
    if (file_info(source).size < LEAST_SHARED_SIZE || !file_map(source, &original))
        return TOO_SMALL;
    if (!shared_build_open(&attempt->build))
        return NO_FOLDER;
    const HostText text = host_text_make(original, tool->step->host.module);
    Precompilation work = {&attempt->build, .flags = flags_of(tool->argv, source), .start = tool->start};
    Peers peers = {peers_folder(&attempt->build, work.flags), image_is_ready, .start_cost = START_COST};
    if (text.source && siblings_are_compiled(&attempt->build))
        peers.expected = attempt_expects(attempt, text.source);
    const Choice choice = attempt_choose(attempt, &peers, text.points);
    if (!choice.point)
        return choice.refusal;
    attempt->has_started = choice.lock >= 0;
    attempt->shared_size = choice.size;
    work.place = choice.place;
    if (attempt->has_started) {
        work.header = host_text_header(&text, choice.point);
        start_precompiling(&work, choice.lock);
    }
    if (tool->lender.lend && choice.size >= LEAST_FOR_A_LOAN && work_is_starting(work.place))
        tool->lender.lend(tool->lender.context, &attempt->build, work.place);
    list_extend(&work.flags, host_text_flags(&text));
    return compile_rest(attempt, &work, host_text_rest(&text, choice.point));
}
