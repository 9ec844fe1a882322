#include "run/step/depfile.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "model/toolchain/side_files.h"
#include "rules/emit/depfiles.h"
#include "rules/fresh/disk.h"
#include "run/step/tools.h"

#include <string.h>

// Takes a run of backslashes off `at`, and returns whether it escapes the character after it.
static bool take_backslashes(const char **at, Buffer *path)
{
    size_t count = strspn(*at, "\\");
    *at += count;
    const char next = **at;
    bool escapes = false;
    if (next == ' ' || next == '\t') {
        // Before a blank, backslashes are doubled and an odd one escapes it.
        escapes = count % 2 == 1;
        count /= 2;
    } else if (count && (next == '#' || next == '\n')) {
        escapes = true;
        count--;
    }
    for (; count > 0; count--)
        buffer_add_char(path, '\\');
    return escapes;
}

StrList depfile_parse(const char *text)
{
    StrList paths = {0};
    Buffer path = {0};
    const char *colon = strchr(text, ':');
    if (!colon)
        return paths;
    for (const char *at = colon + 1;; at++) {
        const bool escaped = take_backslashes(&at, &path);
        const bool is_blank = *at == ' ' || *at == '\t';
        const bool ends_path = !*at || *at == '\n' || (is_blank && !escaped);
        if (!ends_path) {
            buffer_add_char(&path, *at);
            if (at[0] == '$' && at[1] == '$')
                at++;
            continue;
        }
        ADD(&paths, path.data);
        path = (Buffer){0};
        if (!*at || (*at == '\n' && !escaped))
            return paths;
    }
}

const char *headers_path(const Run *run)
{
    return str_concat(run->step.outputs.items[0], "_deps");
}

void depfile_request(const Run *run, StrList *argv)
{
    *argv = flags_for_depfile(*argv).others;
    ADD(argv, "-MD", "-MT", "x", "-MF", headers_path(run));
}

bool depfile_make_apart(const Run *run, StrList argv)
{
    argv = flags_for_depfile(argv).others;
    ADD(&argv, "-w", "-M", "-MT", "x", "-MF", headers_path(run));
    return tool_run(argv);
}

bool depfile_make_for_caller(const Run *run, StrList preprocess)
{
    if (!run->step.callers_file)
        return true;
    StrList argv = list_copy(preprocess);
    ADD(&argv, "-w");
    return tool_run(argv);
}

static bool take_text(const Run *run, const char *path, const char **text)
{
    *text = file_text(path);
    if (!*text)
        return fail_system("the tool left no list of what it read for %s", run->step.outputs.items[0]);
    return file_remove(path);
}

// Ninja takes ".." by its spelling, which is wrong after a link.
static StrList respelled(const Layout *layout, StrList paths)
{
    StrList files = {0};
    Map folders = {0};
    EACH (path, paths) {
        const char *folder = path_folder(*path);
        if (!map_get(&folders, folder))
            map_put(&folders, folder, path_folder(layout_file(layout, str_concat(folder, "/x"))));
        ADD(&files, path_argument(path_join(map_get(&folders, folder), path_name(*path))));
    }
    return list_unique(files);
}

static bool is_intermediate(const Run *run, const char *path)
{
    const char *folder = path_folder(path);
    return str_equal(folder, path_folder(run->step.outputs.items[0])) ||
           (run->link_folder && str_equal(folder, layout_file(&run->layout, run->link_folder)));
}

bool depfile_collect(const Run *run, StrList *headers)
{
    const char *text = NULL;
    if (!take_text(run, headers_path(run), &text))
        return false;
    const StrList paths = respelled(&run->layout, depfile_parse(text));
    *headers = (StrList){0};
    EACH (path, paths)
        if (!is_intermediate(run, *path))
            ADD(headers, *path);
    return true;
}

bool depfile_name_sources(const Run *run, const char *path)
{
    const char *text = file_info(path).is_regular ? file_text(path) : NULL;
    const char *colon = text ? strstr(text, ": ") : NULL;
    if (!colon)
        return true;
    const Record frontend = record_read(layout_record(&run->layout, LAST(run->step.inputs)));
    const StrList sources = record_names(&frontend, SEEN_HEADER);
    const StrList listed = depfile_parse(colon);
    StrList words = {0};
    EACH (source, sources)
        if (source == sources.items || !path_is_installed(*source))
            ADD(&words, depfile_word(*source));
    const size_t source_count = words.count;
    EACH (name, listed)
        if (!is_intermediate(run, layout_file(&run->layout, *name)))
            ADD(&words, depfile_word(*name));
    // It is left from another compile.
    if (words.count - source_count == listed.count)
        return true;
    words = list_unique(words);
    Buffer rules = {0};
    buffer_format(&rules, "%s: %s\n", str_copy(text, (size_t)(colon - text)), list_join(words, " \\\n "));
    const bool wants_phony_rules = str_matches(list_join(run->step.command, ","), ",-MP(,|$)");
    for (size_t i = 1; wants_phony_rules && i < words.count; i++)
        buffer_format(&rules, "%s:\n", words.items[i]);
    return file_write(path, buffer_bytes(&rules));
}

bool depfile_take(const Run *run, const char *path, StrList *files)
{
    const char *text = NULL;
    if (!take_text(run, path, &text))
        return false;
    StrList names = depfile_parse(str_or(strstr(text, ": "), ""));
    // GNU ld escapes nothing, but gives each file a rule on a line of its own.
    const StrList lines = list_split(text, "\n");
    EACH (line, lines)
        if (str_ends(*line, ":"))
            ADD(&names, str_copy(*line, strlen(*line) - 1));
    names = respelled(&run->layout, names);
    const StrList own = step_own_files(&run->step);
    EACH (name, names)
        if (file_info(*name).is_regular && !list_has(own, *name))
            ADD(files, *name);
    return true;
}
