#include "run/step/depfile.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/depfile.h"
#include "model/toolchain/side_files.h"
#include "rules/fresh/disk.h"
#include "run/step/tools.h"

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
    const StrList paths = respelled(&run->layout, depfile_parse(text).paths);
    *headers = (StrList){0};
    EACH (path, paths)
        if (!is_intermediate(run, *path))
            ADD(headers, *path);
    return true;
}

bool depfile_name_sources(const Run *run, const char *path)
{
    const Depfile listed = depfile_parse(file_info(path).is_regular ? str_or(file_text(path), "") : "");
    if (!listed.target)
        return true;
    const Record frontend = record_read(layout_record(&run->layout, LAST(run->step.inputs)));
    const StrList sources = record_names(&frontend, SEEN_HEADER);
    StrList paths = {0};
    EACH (source, sources)
        if (source == sources.items || !path_is_installed(*source))
            ADD(&paths, *source);
    const size_t source_count = paths.count;
    EACH (name, listed.paths)
        if (!is_intermediate(run, layout_file(&run->layout, *name)))
            ADD(&paths, *name);
    // It is left from another compile.
    if (paths.count - source_count == listed.paths.count)
        return true;
    const bool wants_empty_rules = str_matches(list_join(run->step.command, ","), ",-MP(,|$)");
    const Depfile mended = {listed.target, list_unique(paths)};
    return file_write(path, bytes_of(depfile_text(mended, wants_empty_rules ? 1 : paths.count)));
}

bool depfile_take(const Run *run, const char *path, StrList *files)
{
    const char *text = NULL;
    if (!take_text(run, path, &text))
        return false;
    StrList names = depfile_parse(text).paths;
    list_extend(&names, depfile_empty_rules(text));
    names = respelled(&run->layout, names);
    const StrList own = step_own_files(&run->step);
    EACH (name, names)
        if (file_info(*name).is_regular && !list_has(own, *name))
            ADD(files, *name);
    return true;
}
