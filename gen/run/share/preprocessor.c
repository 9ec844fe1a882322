// One held preprocessor for the sources that begin with the same directives. No file is added around a
// source, so searches, __COUNTER__ and __INCLUDE_LEVEL__ come out as in a cold run. It starts on an alias,
// but cannot look into a string, so the name can be put right in what it has written by then.
#include "base/file.h"
#include "base/path.h"
#include "model/toolchain/plan.h"
#include "run/share/aliases.h"
#include "run/share/attempt.h"
#include "run/share/siblings.h"
#include "run/share/source_head.h"
#include "run/warm/protocol.h"

#include <string.h>

#define SOURCE "source"
#define OUTPUT "text"
#define DEPFILE "depfile"

typedef struct {
    const char *name;
    const char *output, *depfile;
    StrList argv; // with the held tool's files
    SourceHead head;
    Peers peers;
} Source;

static StrList with_word(StrList argv, const char *from, const char *to)
{
    argv = list_copy(argv);
    EACH (word, argv)
        if (str_equal(*word, from))
            *word = to;
    return argv;
}

static const char *read_source(const Attempt *attempt, Source *source)
{
    const StrList argv = attempt->tool->argv;
    const char *name = attempt->tool->step->inputs.items[0];
    *source = (Source){name, .output = argv_value(argv, "-o"), .depfile = argv_value(argv, "-MF")};
    source->argv =
        with_word(with_word(argv, source->output, FILES_PATH OUTPUT), source->depfile, FILES_PATH DEPFILE);
    const size_t index = list_find(argv, name);
    Bytes text;
    if (index == argv.count || list_has(list_tail(argv, index + 1), name) || !name_is_plain(name) ||
        !name_fits_alias(name))
        return "the source's name is unusual or long";
    if (!file_read(name, &text) || text.size >= SHARED_SOURCE_ROOM / 2)
        return "the source is too large";
    if (bytes_contain(text, "#line") || bytes_contain(text, ALIAS_MARK))
        return "the source sets its own line numbers";
    source->head = source_head_read(text);
    source->peers = (Peers){peers_folder(&attempt->build, with_word(source->argv, name, alias_for(name, 0))),
                            .is_ready = held_is_ready};
    return NULL;
}

static const char *take_outputs(Attempt *attempt, const Source *source, size_t count, const char *alias)
{
    Bytes text;
    Bytes depfile;
    if (!file_map(path_join(attempt->folder, OUTPUT), &text) ||
        !file_read(path_join(attempt->folder, DEPFILE), &depfile) || bytes_contain(depfile, ALIAS_MARK))
        return "its output is not as expected";
    // Only -v tells it, and it takes a scan of the text.
    if (attempt->tool->is_verbose)
        attempt->shared_size = source_head_output(text).size;
    Pieces restored = {0};
    if (!source_head_restore(&source->head, count, alias, source->name, text, &restored))
        return "its output is not as expected";
    PUSH(&attempt->outputs, {source->output, restored, false});
    PUSH(&attempt->outputs, {source->depfile, pieces_of(depfile), true});
    return NULL;
}

const char *attempt_preprocessor(Attempt *attempt)
{
    Source source;
    const char *reason = read_source(attempt, &source);
    if (reason)
        return reason;
    const SharePoints points = source_head_points(&source.head, bytes_of(""), source.name);
    source.peers.expected = attempt_expects(attempt, source.name);
    if ((source.peers.expected || file_exists(source.peers.folder)) && !shared_build_open(&attempt->build))
        return NO_FOLDER;
    if (source.peers.expected) {
        siblings_note(&attempt->build, source.name);
        // Until a run has told its size. What nvcc includes in every source is larger.
        LAST(points).size = LEAST_SHARED_SIZE;
    }
    const Choice choice = peers_choose(&source.peers, points);
    if (!choice.point)
        return choice.refusal;
    const size_t count = choice.point->rest;
    // GCC takes the folder from the name once it first searches there.
    const char *late_part =
        source_head_searches_folder(&source.head, count) ? path_name(source.name) : source.name;
    const char *alias =
        str_concat(str_copy(source.name, strlen(source.name) - strlen(late_part)), alias_for(late_part, 0));
    size_t fixed = 0;
    if (!file_write(path_join(attempt->folder, SOURCE), source_head_moved(&source.head, count, &fixed)) ||
        !aliases_write(attempt->folder, LIST(late_part)))
        return choice_decline(&choice, NO_FOLDER);
    reason = attempt_held(attempt, &choice, source.argv,
                          LIST(HOLD_TEXT "=" FILES_PATH OUTPUT, HOLD_EDITED "=" FILES_PATH SOURCE,
                               str_format(HOLD_FIXED "=%zu", fixed), str_concat(HOLD_SOURCE "=", source.name),
                               str_concat(HOLD_ALIAS "=", alias)));
    // They quote files that it caches, and the lines that have been moved.
    if (!reason && attempt->messages.size)
        return "it prints messages";
    if (reason)
        return str_replace(reason, FILES_PATH SOURCE, source.name);
    attempt->shares_all = choice.point == &LAST(points) && !attempt->has_started;
    return take_outputs(attempt, &source, count, alias);
}

void preprocessor_note(const Attempt *attempt)
{
    Source source;
    Bytes output;
    if (!attempt->shares_all && file_info(argv_value(attempt->tool->argv, "-o")).size >= LEAST_SHARED_SIZE &&
        !read_source(attempt, &source) && file_map(source.output, &output) &&
        shared_build_open(&attempt->build))
        peers_note(&source.peers, source_head_points(&source.head, output, source.name));
}
