// One held cicc or cudafe++ for the sources whose preprocessed text begins alike. It is held before it reads
// the module id, so each fork has its own. Only the names of its own files are put right in its outputs.
#include "base/file.h"
#include "base/layout.h"
#include "base/path.h"
#include "base/program.h"
#include "model/toolchain/plan.h"
#include "run/share/aliases.h"
#include "run/share/attempt.h"
#include "run/share/neutral_text.h"
#include "run/warm/protocol.h"
#include "run/warm/servers.h"

#include <string.h>

#define TEXT "text.ii"
#define MODULE_ID "module_id"

enum { LEAST_BLOCK_SIZE = 1024 };
// Of shared text. With only the headers that nvcc adds, they take longer to get than they save.
enum { LEAST_FOR_HUGE_PAGES = 2 * 1024 * 1024 };

// One word of the tool's arguments that differs from source to source.
typedef struct {
    const char *own, *alias;
} Renaming;

typedef VEC(Renaming) Renamings;

static const char *output_name(size_t index)
{
    return str_format("output%zu", index);
}

static Renamings renamings_of(const SharedTool *tool, StrList names)
{
    const Step *step = tool->step;
    Renamings all = {0};
    for (size_t i = 0; i < names.count; i++)
        PUSH(&all, {names.items[i], alias_for(names.items[i], i)});
    PUSH(&all, {argv_value(tool->argv, "--module_id_file_name"), FILES_PATH MODULE_ID});
    PUSH(&all, {argv_value(step->frontend.preprocess, "-o"), FILES_PATH TEXT});
    for (size_t i = 0; i < step->outputs.count; i++)
        PUSH(&all, {layout_temporary(step->outputs.items[i]), str_concat(FILES_PATH, output_name(i))});
    for (size_t i = 0; i < step->scratch.count; i++)
        PUSH(&all, {step->scratch.items[i], str_format(FILES_PATH "scratch%zu", i)});
    return all;
}

static const char *alias_of(Renamings renamings, const char *word)
{
    EACH (renaming, renamings)
        if (str_equal(renaming->own, word))
            return renaming->alias;
    return word;
}

static const Renaming *renaming_at(Renamings renamings, const char *text)
{
    EACH (renaming, renamings)
        if (str_starts(text, renaming->alias))
            return renaming;
    return NULL;
}

// Fails at a path that is none of the tool's arguments.
static bool put_files_right(Renamings renamings, Bytes text, Pieces *result)
{
    const char *at = text.data;
    for (const char *path = NULL; (path = strstr(at, FILES_PATH));) {
        const Renaming *renaming = renaming_at(renamings, path);
        if (!renaming)
            return false;
        PUSH(result, bytes_between(at, path));
        PUSH(result, bytes_of(renaming->own));
        at = path + strlen(renaming->alias);
    }
    PUSH(result, bytes_between(at, text.data + text.size));
    return true;
}

static const char *take_outputs(Attempt *attempt, Renamings renamings)
{
    const StrList outputs = attempt->tool->step->outputs;
    for (size_t i = 0; i < outputs.count; i++) {
        Bytes content;
        if (!file_map(path_join(attempt->folder, output_name(i)), &content))
            return "it leaves out an output";
        // cicc does not check the last write of its stub, and the temporary folder may be on a disk that is
        // full.
        if (content.size % LEAST_BLOCK_SIZE == 0)
            return "an output ends with a disk block, as it would on a full disk";
        Pieces pieces = {0};
        if (memchr(content.data, '\0', content.size) || strstr(content.data, ALIAS_MARK) ||
            !put_files_right(renamings, content, &pieces))
            return "an output holds a file's name in another form";
        PUSH(&attempt->outputs, {layout_temporary(outputs.items[i]), pieces, false});
    }
    return NULL;
}

static StrList huge_page_settings(void)
{
    // glibc 2.39 warns of an empty item, and ignores all the others.
    const char *tunables = list_join(LIST("glibc.malloc.hugetlb=1", environment_get("GLIBC_TUNABLES")), ":");
    // cicc's jemalloc frees most of the heap half way. With this, the kernel takes that only if it needs it.
    const char *options = str_or(environment_get("MALLOC_CONF"), "muzzy_decay_ms:-1");
    return LIST(HOLD_HUGE_PAGES "=1",
                str_concat(HOLD_CROWDED "=", servers_crowded_mark(str_or(servers_folder(), "/"))),
                str_concat("GLIBC_TUNABLES=", tunables), str_concat("MALLOC_CONF=", options));
}

static StrList settings_for(const SharePoint *point)
{
    StrList settings = LIST(HOLD_TEXT "=" FILES_PATH TEXT, HOLD_KEYED "=" FILES_PATH MODULE_ID,
                            str_format(HOLD_OFFSET "=%zu", point->size));
    if (point->size >= LEAST_FOR_HUGE_PAGES)
        list_extend(&settings, huge_page_settings());
    return settings;
}

const char *attempt_front_end(Attempt *attempt)
{
    const SharedTool *tool = attempt->tool;
    const StrList names =
        LIST(argv_value(tool->argv, "--orig_src_file_name"), argv_value(tool->argv, "--orig_src_path_name"));
    const Renamings renamings = renamings_of(tool, names);
    EACH (renaming, renamings)
        if (names.count != 2 || !renaming->own || !name_is_plain(renaming->own))
            return "the name of one of its files is unusual";
    EACH (name, names)
        if (!name_fits_alias(*name))
            return "the source's path is too long";
    const char *path = argv_value(tool->step->frontend.preprocess, "-o");
    Bytes original;
    if (file_info(path).size < LEAST_SHARED_SIZE || !file_map(path, &original))
        return TOO_SMALL;
    if (!shared_build_open(&attempt->build))
        return NO_FOLDER;
    const NeutralText text = neutral_text_make(original, names.items[0], renamings.items[0].alias);
    StrList argv = {0};
    EACH (word, tool->argv)
        ADD(&argv, alias_of(renamings, *word));
    Peers peers = {peers_folder(&attempt->build, argv), .is_ready = held_is_ready};
    peers.expected = attempt_expects(attempt, tool->step->inputs.items[0]);
    const Choice choice = attempt_choose(attempt, &peers, text.points);
    if (!choice.point)
        return choice.refusal;
    // A fork has the head from its server, which has been checked when that started.
    const bool starts = choice.lock >= 0;
    const Bytes rest = bytes_between(original.data + choice.point->rest, original.data + original.size);
    const Bytes unchecked = starts ? original : rest;
    if (bytes_contain(unchecked, ALIAS_MARK) || bytes_contain(unchecked, FILES_PATH))
        return choice_decline(&choice, "its text holds a name that cuninja uses");
    if ((starts &&
         !file_write_pieces(path_join(attempt->folder, HEAD_FILE), neutral_text_head(&text, choice.point))) ||
        !file_write(path_join(attempt->folder, TEXT), rest) || !aliases_write(attempt->folder, names) ||
        !file_write(path_join(attempt->folder, MODULE_ID), bytes_of(tool->step->frontend.module)))
        return choice_decline(&choice, NO_FOLDER);
    const char *reason = attempt_held(attempt, &choice, argv, settings_for(choice.point));
    return reason ? reason : take_outputs(attempt, renamings);
}
