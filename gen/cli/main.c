// Finds the command, runs it, and turns its result into the exit status.
#include "base/diag.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "cli/command_line.h"
#include "inspect/replay/replayer.h"
#include "workspace/query.h"
#include "workspace/workspace.h"

#include <stdio.h>

enum { SUCCESS, FAILURE, WRONG_USAGE };

static void print_commands(FILE *out, const char *prefix)
{
    fputs("usage: cuninja COMMAND [OPTION...]\n\n", out);
    for (size_t i = 0; i < command_count; i++)
        if (str_starts(commands[i].name, prefix))
            fprintf(out, "  %-27s %s\n", str_concat(commands[i].name, commands[i].operands),
                    commands[i].summary);
    fputs("\n`cuninja COMMAND --help` lists its options; `cuninja --version` prints the version.\n", out);
}

static int finish(bool ok)
{
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        ok = fail_system("cannot write the result");
    if (ok)
        return SUCCESS;
    error_print();
    return FAILURE;
}

static bool looks_upward(const CommandInfo *command, const Options *options)
{
    if (command->traits & STAYS_HERE)
        return false;
    return !(command->traits & RUNS_OWN_BUILD) || !options->command.count;
}

static bool works_on_wrapper(const CommandInfo *command, const Options *options)
{
    if (command->traits & READS_BUILD_WITHOUT_TARGET)
        return !options->operands.count;
    return (command->traits & (SELECTS_PTX | READS_BUILD)) || options->stop;
}

static bool run_in_chosen_folders(const CommandInfo *command, Options options)
{
    const bool prints_paths = command->traits & PRINTS_PATHS;
    StrList folders = {0};
    if (!folders_choose(&options.query, prints_paths, &folders))
        return false;
    if (!folders.count)
        return command->run(&options);
    const char *start = path_cwd();
    bool ok = true;
    EACH (folder, folders) {
        FOLDER_VISIT(visit, start);
        if (!visit.is_inside)
            return false;
        if (folders.count > 1 && !prints_paths)
            note("in %s:", path_local(start, *folder));
        options.query.wrapper = *folder;
        if (!command->run(&options)) {
            error_print();
            ok = false;
        }
        fflush(stdout);
    }
    return ok || fail_quietly();
}

static int run(const CommandInfo *command, int argc, char **argv)
{
    Options options;
    if (!command_line_parse(command, argc, argv, &options)) {
        hint("`cuninja %s --help` shows its usage", command->name);
        error_print();
        return WRONG_USAGE;
    }
    if (options.help) {
        command_line_print_help(command);
        return finish(true);
    }
    if (looks_upward(command, &options))
        upward_search(&options.query, works_on_wrapper(command, &options));
    // JSON is one value, so the command itself goes through the folders.
    if ((command->traits & SELECTS_PTX) && !options.json)
        return finish(run_in_chosen_folders(command, options));
    return finish(command->run(&options));
}

int main(int argc, char **argv)
{
    json_use_arena();
    const StrList words = list_from((const char *const *)argv + 1, (size_t)argc - 1);
    const char *first = words.count ? words.items[0] : "";
    if (str_equal(first, "step"))
        return finish(command_step(list_tail(words, 1)));
    if (str_equal(first, REPLAY_COMMAND))
        return finish(replayer_main(list_tail(words, 1)));
    if (str_equal(first, "--version"))
        return finish(puts("cuninja " CUNINJA_VERSION) >= 0);
    const bool is_ptx = str_equal(first, "ptx");
    int depth = 1;
    const char *name = first;
    if (is_ptx && words.count > 1) {
        depth = 2;
        name = str_concat("ptx ", words.items[1]);
    }
    StrList names = {0};
    for (size_t i = 0; i < command_count; i++) {
        if (str_equal(commands[i].name, name))
            return run(&commands[i], argc - depth, argv + depth);
        ADD(&names, commands[i].name);
    }
    const char *prefix = is_ptx ? first : "";
    if (words.count && str_among(words.items[depth - 1], "--help -h help")) {
        print_commands(stdout, prefix);
        return finish(true);
    }
    if (!*name || str_equal(name, "ptx")) {
        print_commands(stderr, prefix);
        return WRONG_USAGE;
    }
    fail("there is no command \"%s\"", name);
    hint_nearest(names, name);
    hint("`cuninja --help` lists the commands");
    error_print();
    return WRONG_USAGE;
}
