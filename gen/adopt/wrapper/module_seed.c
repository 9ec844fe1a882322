// What the nvcc wrapper makes a module id of. The id is in global symbols, so no two objects of a program may
// share it. It is the same in every checkout of a repository, and no edit of the source changes it.
#include "adopt/wrapper/call.h"

#include "base/file.h"
#include "base/path.h"
#include "model/toolchain/device_flags.h"

// The outermost, so that two copies of a submodule differ. NULL if there is none.
static const char *repository_above(const char *path)
{
    const char *found = NULL;
    for (; !str_equal(path, "/"); path = path_folder(path))
        if (file_exists(path_join(path, ".git")))
            found = path;
    return found;
}

// The .git that all worktrees share.
static const char *git_folder(const char *repository)
{
    const char *own = path_join(repository, ".git");
    const char *elsewhere = str_after(str_or(file_text(own), ""), "gitdir:");
    if (elsewhere)
        own = path_join(repository, str_trim(elsewhere));
    return path_join(own, str_trim(str_or(file_text(path_join(own, "commondir")), ".")));
}

// What `git clone` would call its folder. Two libraries can each have a src/util.cu.
static const char *project_name(const char *repository)
{
    const char *git = git_folder(repository);
    const char *place = git;
    const StrList config = file_lines(path_join(git, "config"));
    bool is_origin = false;
    EACH (line, config) {
        const char *text = str_trim(*line);
        if (*text == '[')
            is_origin = str_equal(text, "[remote \"origin\"]");
        else if (is_origin && str_starts(text, "url"))
            place = text;
    }
    StrList parts = list_split(place, "/:= ");
    if (parts.count > 1 && str_equal(LAST(parts), ".git"))
        parts.count--;
    return str_ends(LAST(parts), ".git") ? path_stem(LAST(parts)) : LAST(parts);
}

// Outside a repository nothing tells a second checkout from a second library, so the absolute path stays, as
// in nvcc's id.
static const char *without_checkout(const char *text, const char *path)
{
    const char *repository = repository_above(path);
    if (!repository)
        return text;
    return str_replace(text, repository, str_concat("@", project_name(repository)));
}

// One source may be built twice to one name. nvcc tells the two apart by their first global symbol, which
// only the flags can have changed.
static StrList shaping_flags(const Recipe *recipe)
{
    StrList flags = device_flags(recipe);
    const StrList words = recipe->request.nvcc_flags;
    EACH (word, words) {
        const bool has_value =
            word != &LAST(words) && str_among(*word, "-I --include-path -include --pre-include");
        if (has_value)
            ADD(&flags, word[1]);
        else if (str_starts(*word, "-I") || str_starts(*word, "--include-path="))
            ADD(&flags, *word);
    }
    return flags;
}

const char *module_seed(const Layout *layout, const Unit *unit)
{
    const char *source = path_join(layout->root, unit->source);
    // Two sub-makes can each compile util.cu to util.o.
    StrList parts = LIST(layout->root, source, unit->target);
    list_extend(&parts, shaping_flags(unit->gen.recipe));
    const char *text = list_join(parts, "\n");
    return without_checkout(without_checkout(text, layout->root), source);
}
