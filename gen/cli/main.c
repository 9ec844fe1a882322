// Reads the command line, runs the command, and turns its result into the exit status.
#include "base/diag.h"
#include "base/json.h"
#include "cli/options.h"

#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SUCCESS, FAILURE, WRONG_USAGE };

typedef struct {
    const char *name;
    Command *run;
    const char *flags; // the letters of its options, besides those of all commands
    size_t fewest_operands, most_operands;
    const char *operands, *summary;
} CommandInfo;

static const CommandInfo commands[] = {
    {"gen", command_gen, "DUbR", 0, 0, "", "write the rules into the build folder"},
    {"build", command_build, "DUbjv", 0, SIZE_MAX, " [TARGET...]",
     "generate if needed, then run Ninja or Make"},
    {"init", command_init, "", 0, 0, "", "write a first description for the sources here"},
    {"ptx path", command_ptx_path, "taV", 1, 1, " SOURCE", "print the paths of the editable PTX files"},
    {"ptx status", command_ptx_status, "taVc", 0, 1, " [SOURCE]", "list hand edits and pins"},
    {"ptx diff", command_ptx_diff, "taV", 0, 1, " [SOURCE]", "show them against the compiler's PTX"},
    {"ptx pin", command_ptx_pin, "taV", 1, 1, " SOURCE", "save the hand edits under ptx/, to be committed"},
    {"ptx unpin", command_ptx_unpin, "taV", 1, 1, " SOURCE", "remove the pins, and keep a copy"},
    {"ptx reset", command_ptx_reset, "taV", 1, 1, " SOURCE", "drop the hand edits, and keep a copy"},
    {"ptx keep", command_ptx_keep, "taV", 1, 1, " SOURCE", "accept stale edits and pins against the new PTX"},
    {"report", command_report, "JkaMS", 0, SIZE_MAX, " [TARGET...]", "show what each kernel uses"},
    {"import", command_import, "", 1, SIZE_MAX, " -- make [ARGS...]",
     "run a build, and write a description of it"},
    {"doctor", command_doctor, "D", 0, 0, "", "check the toolkit, the host compiler and Ninja"},
    {"schema", command_schema, "", 0, 0, "", "print the description's JSON Schema"},
};

#define COMMON_FLAGS "fBh"

static const struct {
    char letter;
    const char *long_name, *value, *help;
} flags[] = {
    {'f', NULL, "FILE", "the description (default: cuninja.json)"},
    {'B', NULL, "DIR", "the build folder (default: build)"},
    {'D', NULL, "NAME=VALUE", "set an option, archs, pins or tools.NAME, and remember it"},
    {'U', NULL, "NAME", "forget a -D"},
    {'b', "backend", "ninja|make", "which rules to write"},
    {'j', NULL, "N", "run N steps at once"},
    {'v', NULL, NULL, "print each command"},
    {'t', "target", "T", "only this target"},
    {'a', "arch", "90", "only this architecture"},
    {'V', "variant", "NAME", "only this variant of the source"},
    {'c', "check", NULL, "fail on unpinned edits and stale pins"},
    {'J', "json", NULL, "print JSON"},
    {'k', "filter", "TEXT", "only kernels with TEXT in their names"},
    {'M', "max-registers", "N", "fail if a kernel uses more registers"},
    {'S', "no-spills", NULL, "fail if a kernel spills"},
    {'R', "regenerate", NULL, NULL},
    {'h', "help", NULL, "show this"},
};

const char *options_description(const Options *options)
{
    return options->file ? options->file : "cuninja.json";
}

const char *options_build(const Options *options)
{
    return options->build ? options->build : "build";
}

static bool takes(const CommandInfo *command, int letter)
{
    return strchr(COMMON_FLAGS, letter) || strchr(command->flags, letter);
}

static void print_commands(FILE *out, const char *prefix)
{
    fputs("usage: cuninja COMMAND [OPTION...]\n\n", out);
    for (size_t i = 0; i < COUNT(commands); i++)
        if (str_starts(commands[i].name, prefix))
            fprintf(out, "  %-26s %s\n", str_concat(commands[i].name, commands[i].operands),
                    commands[i].summary);
    fputs("\n`cuninja COMMAND --help` lists its options; `cuninja --version` prints the version.\n", out);
}

static void print_help(const CommandInfo *command)
{
    printf("usage: cuninja %s [OPTION...]%s\n%s\n\n", command->name, command->operands, command->summary);
    for (size_t i = 0; i < COUNT(flags); i++) {
        const char *name =
            flags[i].long_name ? str_concat("--", flags[i].long_name) : str_format("-%c", flags[i].letter);
        if (takes(command, flags[i].letter) && flags[i].help)
            printf("  %-22s %s\n", list_join(LIST(name, flags[i].value), " "), flags[i].help);
    }
}

static bool is_count(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static bool take(Options *options, int letter, const char *value)
{
    const char **texts[] = {&options->file,    &options->build,  &options->backend,
                            &options->jobs,    &options->target, &options->arch,
                            &options->variant, &options->filter, &options->max_registers};
    bool *switches[] = {&options->verbose, &options->check, &options->json, &options->no_spills,
                        &options->regenerate};
    static const char text_letters[] = "fBbjtaVkM";
    static const char switch_letters[] = "vcJSR";
    if (strchr(text_letters, letter))
        *texts[strchr(text_letters, letter) - text_letters] = value;
    else if (strchr(switch_letters, letter))
        *switches[strchr(switch_letters, letter) - switch_letters] = true;
    else
        ADD(letter == 'D' ? &options->defines : &options->undefines, value);
    if (!strchr(switch_letters, letter) && !*value)
        return fail("an option's value is empty");
    if (letter == 'D' && (!strchr(value, '=') || *value == '='))
        return fail("-D takes NAME=VALUE, not \"%s\"", value);
    if (letter == 'b' && !str_among(value, "ninja make"))
        return fail("--backend takes ninja or make, not \"%s\"", value);
    return (letter != 'j' && letter != 'M') || is_count(value) || fail("\"%s\" is no number", value);
}

static bool parse(const CommandInfo *command, int argc, char **argv, Options *options, bool *wants_help)
{
    struct option long_options[COUNT(flags) + 1] = {0};
    Buffer short_options = {0};
    buffer_add(&short_options, command->run == command_import ? "+:h" : ":h");
    for (size_t i = 0, count = 0; i < COUNT(flags); i++) {
        if (takes(command, flags[i].letter) && flags[i].long_name)
            long_options[count++] =
                (struct option){flags[i].long_name, flags[i].value != NULL, NULL, flags[i].letter};
        else if (takes(command, flags[i].letter))
            buffer_format(&short_options, "%c%s", flags[i].letter, flags[i].value ? ":" : "");
    }
    for (int letter = 0; (letter = getopt_long(argc, argv, short_options.data, long_options, NULL)) != -1;) {
        *wants_help = letter == 'h';
        if (*wants_help)
            return true;
        if (letter == '?' || letter == ':')
            return fail("%s %s", letter == '?' ? "there is no option" : "a value must follow",
                        letter == '?' && optopt ? str_format("-%c", optopt) : argv[optind - 1]);
        if (!take(options, letter, optarg ? optarg : ""))
            return false;
    }
    options->operands = list_from((const char *const *)argv + optind, (size_t)(argc - optind));
    if (options->operands.count > command->most_operands)
        return fail("\"%s\" is one argument too many", options->operands.items[command->most_operands]);
    return options->operands.count >= command->fewest_operands ||
           fail("`cuninja %s` needs%s", command->name, command->operands);
}

static int finish(bool ok)
{
    if (ok && (fflush(stdout) != 0 || ferror(stdout)))
        ok = fail_system("cannot write the result");
    if (!ok)
        error_print();
    return ok ? SUCCESS : FAILURE;
}

static int run(const CommandInfo *command, int argc, char **argv)
{
    Options options = {0};
    bool wants_help = false;
    if (!parse(command, argc, argv, &options, &wants_help)) {
        hint("`cuninja %s --help` shows its usage", command->name);
        error_print();
        return WRONG_USAGE;
    }
    if (wants_help)
        print_help(command);
    return finish(wants_help || command->run(&options));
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
    const int depth = str_equal(first, "ptx") && words.count > 1 ? 2 : 1;
    const char *name = depth == 2 ? str_concat("ptx ", words.items[1]) : first;
    StrList names = {0};
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (str_equal(commands[i].name, name))
            return run(&commands[i], argc - depth, argv + depth);
        ADD(&names, commands[i].name);
    }
    const bool wants_help = words.count && str_among(words.items[depth - 1], "--help -h help");
    if (wants_help || !*name || str_equal(name, "ptx")) {
        print_commands(wants_help ? stdout : stderr, str_equal(first, "ptx") ? first : "");
        return wants_help ? finish(true) : WRONG_USAGE;
    }
    fail("there is no command \"%s\"", name);
    hint_nearest(names, name);
    hint("`cuninja --help` lists the commands");
    error_print();
    return WRONG_USAGE;
}
