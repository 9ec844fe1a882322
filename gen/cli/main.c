// Finds the command, runs it, and turns its result into the exit status.
#include "base/diag.h"
#include "base/json.h"
#include "cli/folder_choice.h"
#include "cli/upward.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SUCCESS, FAILURE, WRONG_USAGE };

static const CommandInfo commands[] = {
    {"gen", command_gen, "DUbRA", 0, 0, "", "write the rules into the build folder"},
    {"build", command_build, "DUbjkv", 0, SIZE_MAX, " [TARGET...]",
     "generate if needed, then run Ninja or Make"},
    {"run", command_run, "DUbjv", 1, 1, " TARGET [-- ARGS...]", "build a program, and run it"},
    {"test", command_test, "DUbjv", 0, SIZE_MAX, " [NAME...]", "build the tests, and run them"},
    {"install", command_install, "DUbjvPE", 0, 0, "", "build, and install what the description marks"},
    {"clean", command_clean, "", 0, 0, "", "remove the outputs, and keep the hand edits"},
    {"watch", command_watch, "DUbjvWQ", 0, SIZE_MAX, " [TARGET...]",
     "build at each save; or run your own build, after --"},
    {"init", command_init, "", 0, 0, "", "write a first description for the sources here"},
    {"ptx path", command_ptx_path, "taVK", 1, 1, " SOURCE", "print the paths of the editable PTX files"},
    {"ptx show", command_ptx_show, "taVK", 1, 1, " SOURCE", "print a function's PTX"},
    {"ptx edit", command_ptx_edit, "taVK", 1, 1, " SOURCE", "open your editor at a function, then build"},
    {"ptx status", command_ptx_status, "taVKc", 0, 1, " [SOURCE]", "list hand edits and pins"},
    {"ptx diff", command_ptx_diff, "taVK", 0, 1, " [SOURCE]", "show them against the compiler's PTX"},
    {"ptx pin", command_ptx_pin, "taVK", 1, 1, " SOURCE", "save the hand edits under ptx/, to be committed"},
    {"ptx unpin", command_ptx_unpin, "taVK", 1, 1, " SOURCE", "remove the pins, and keep a copy"},
    {"ptx reset", command_ptx_reset, "taVK", 1, 1, " SOURCE", "drop the hand edits, and keep a copy"},
    {"ptx keep", command_ptx_keep, "taVK", 1, 1, " SOURCE",
     "accept stale edits and pins against the new PTX"},
    {"ptx merge", command_ptx_merge, "taVKTF", 0, 1, " [SOURCE]",
     "carry stale edits and pins onto the new PTX"},
    {"sass", command_sass, "taVKd", 1, 1, " SOURCE", "print a function's machine code"},
    {"time", command_time, "DUbjvGNLJ", 0, SIZE_MAX, " [TARGET...]",
     "time the kernels of programs; or of any command, after --"},
    {"report", command_report, "JLaMS", 0, SIZE_MAX, " [TARGET...]", "show what each kernel uses"},
    {"exec", command_exec, "", 1, SIZE_MAX, " -- COMMAND...", "run any build with the stand-in as its nvcc"},
    {"import", command_import, "", 1, SIZE_MAX, " -- make [ARGS...]",
     "run a build, and write a description of it"},
    {"doctor", command_doctor, "D", 0, 0, "", "check the toolkit, the host compiler and Ninja"},
    {"schema", command_schema, "", 0, 0, "", "print the description's JSON Schema"},
};

static void print_commands(FILE *out, const char *prefix)
{
    fputs("usage: cuninja COMMAND [OPTION...]\n\n", out);
    for (size_t i = 0; i < COUNT(commands); i++)
        if (str_starts(commands[i].name, prefix))
            fprintf(out, "  %-26s %s\n", str_concat(commands[i].name, commands[i].operands),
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

static int run(const CommandInfo *command, int argc, char **argv)
{
    Options options = {0};
    bool wants_help = false;
    if (!options_parse(command, argc, argv, &options, &wants_help)) {
        hint("`cuninja %s --help` shows its usage", command->name);
        error_print();
        return WRONG_USAGE;
    }
    if (wants_help) {
        options_print_help(command);
        return finish(true);
    }
    upward_search(command, &options);
    const bool selects_files = strchr(command->flags, 'K');
    return finish(selects_files ? run_in_chosen_folders(command->run, &options) : command->run(&options));
}

int main(int argc, char **argv)
{
    json_use_arena();
    const StrList words = list_from((const char *const *)argv + 1, (size_t)argc - 1);
    const char *first = words.count ? words.items[0] : "";
    if (str_equal(first, "step"))
        return finish(command_step(list_tail(words, 1)));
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
    for (size_t i = 0; i < COUNT(commands); i++) {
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
