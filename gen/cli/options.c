#include "cli/options.h"

#include "base/diag.h"
#include "timing/comparison.h"
#include "toolchain/names.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    {'k', NULL, NULL, "keep going after a failure"},
    {'v', NULL, NULL, "print each command"},
    {'t', "target", "T", "only this target"},
    {'a', "arch", "90", "only this architecture"},
    {'V', "variant", "NAME", "only this variant of the source"},
    {'K', "kernel", "NAME", "only functions of this name, or with it in their names"},
    {'T', "to", "NAME", "the function's new name"},
    {'F', "from", "FILE", "carry over this pin, or this PTX file that is no longer built"},
    {'d', "diff", NULL, "show what the edit changed in it"},
    {'G', "against", "compiler", "also run the compiler's own code, in turns"},
    {'N', "runs", "N", "run each program N times"},
    {'P', "prefix", "DIR", "where it will be used (default: /usr/local)"},
    {'E', "destdir", "DIR", "put the prefix below this folder (default: $DESTDIR)"},
    {'c', "check", NULL, "fail unless all edits are pinned, and all pins are in use"},
    {'J', "json", NULL, "print JSON"},
    {'L', "filter", "TEXT", "only kernels with TEXT in their names"},
    {'M', "max-registers", "N", "fail if a kernel uses more registers"},
    {'S', "no-spills", NULL, "fail if a kernel spills"},
    {'W', "run", "COMMAND", "run this through the shell after each good build"},
    {'Q', "stop", NULL, "end this folder's warm compilers"},
    {'R', "regenerate", NULL, NULL},
    {'A', "audit", NULL, NULL},
    {'h', "help", NULL, "show this"},
};

const char *options_description(const Options *options)
{
    return str_or(options->file, str_or(options->found_file, DEFAULT_DESCRIPTION));
}

const char *options_build(const Options *options)
{
    return str_or(options->build, str_or(options->found_build, DEFAULT_BUILD));
}

GenRequest options_gen_request(const Options *options)
{
    GenRequest request = {options->file, options_build(options), options->defines, options->undefines,
                          options->backend};
    // A build folder keeps the description that it has.
    if (!request.description && !build_folder_exists(request.build))
        request.description = options->found_file;
    return request;
}

BackendRun options_backend_run(const Options *options, StrList targets)
{
    return (BackendRun){.targets = targets,
                        .jobs = options->jobs,
                        .verbose = options->verbose,
                        .keep_going = options->keep_going,
                        .output = OUTPUT_INHERIT};
}

bool arch_is_wanted(const Options *options, const char *arch)
{
    return !options->arch || str_equal(arch_number(arch), arch_number(options->arch));
}

static bool takes(const CommandInfo *command, int letter)
{
    // Its command has its own idea of where to build.
    if (command->run == command_exec)
        return letter == 'h';
    return strchr(COMMON_FLAGS, letter) || strchr(command->flags, letter);
}

void options_print_help(const CommandInfo *command)
{
    printf("usage: cuninja %s [OPTION...]%s\n%s\n\n", command->name, command->operands, command->summary);
    for (size_t i = 0; i < COUNT(flags); i++) {
        const char *name = str_format("-%c", flags[i].letter);
        if (flags[i].long_name)
            name = str_concat("--", flags[i].long_name);
        if (takes(command, flags[i].letter) && flags[i].help)
            printf("  %-22s %s\n", list_join(LIST(name, flags[i].value), " "), flags[i].help);
    }
}

static bool is_count(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

// Each gives NULL for an option of another kind.
static bool *switch_for(Options *options, int letter)
{
    switch (letter) {
    case 'v':
        return &options->verbose;
    case 'k':
        return &options->keep_going;
    case 'd':
        return &options->diff;
    case 'c':
        return &options->check;
    case 'J':
        return &options->json;
    case 'S':
        return &options->no_spills;
    case 'Q':
        return &options->stop;
    case 'R':
        return &options->regenerate;
    case 'A':
        return &options->audit;
    default:
        return NULL;
    }
}

static const char **text_for(Options *options, int letter)
{
    switch (letter) {
    case 'f':
        return &options->file;
    case 'B':
        return &options->build;
    case 'b':
        return &options->backend;
    case 'j':
        return &options->jobs;
    case 't':
        return &options->target;
    case 'a':
        return &options->arch;
    case 'V':
        return &options->variant;
    case 'K':
        return &options->kernel;
    case 'T':
        return &options->new_name;
    case 'F':
        return &options->from;
    case 'L':
        return &options->filter;
    case 'G':
        return &options->against;
    case 'N':
        return &options->runs;
    case 'P':
        return &options->prefix;
    case 'E':
        return &options->destdir;
    case 'W':
        return &options->run;
    case 'M':
        return &options->max_registers;
    default:
        return NULL;
    }
}

static bool check_value(int letter, const char *value)
{
    if (!value || !*value)
        return fail("an option's value is empty");
    if (letter == 'D' && (!strchr(value, '=') || *value == '='))
        return fail("-D takes NAME=VALUE, not \"%s\"", value);
    if (letter == 'b' && !str_among(value, "ninja make"))
        return fail("--backend takes ninja or make, not \"%s\"", value);
    if (letter == 'G' && !str_equal(value, "compiler"))
        return fail("--against takes compiler, not \"%s\"", value);
    if (strchr("jMN", letter) && !is_count(value))
        return fail("\"%s\" is no number", value);
    return true;
}

static bool take(Options *options, int letter, const char *value)
{
    bool *is_on = switch_for(options, letter);
    const char **text = text_for(options, letter);
    if (is_on)
        *is_on = true;
    else if (text)
        *text = value;
    else if (letter == 'D')
        ADD(&options->defines, value);
    else
        ADD(&options->undefines, value);
    return is_on || check_value(letter, value);
}

// Targets come before "--", and another program's words after it. Shortens the arguments to the former.
static bool take_foreign_words(const CommandInfo *command, int *argc, char **argv, Options *options)
{
    const StrList words = list_from((const char *const *)argv, (size_t)*argc);
    const size_t dashes = list_find(words, "--");
    if (dashes == words.count)
        return true;
    *argc = (int)dashes;
    options->command = list_tail(words, dashes + 1);
    return options->command.count || command->run == command_run || fail("a command must follow --");
}

static bool check_watch(const Options *options)
{
    if (options->stop && (options->run || options->command.count || options->operands.count))
        return fail("--stop builds nothing, so it takes no target and no command");
    const bool is_for_description = options->operands.count || options->file || options->defines.count ||
                                    options->undefines.count || options->backend || options->jobs ||
                                    options->verbose;
    if (options->command.count && is_for_description)
        return fail("with your own build, targets and options such as -j go after --");
    return true;
}

static bool check_time(const Options *options)
{
    const bool shapes_build = options->undefines.count || options->backend;
    if (!options->operands.count && !options->command.count)
        return fail("`cuninja time` needs a target, or a command after --");
    if (!options->operands.count && shapes_build)
        return fail("-U and --backend are for timing targets; run `cuninja build` with them first");
    const unsigned long fewest = options->against ? FEWEST_PAIRS : 1;
    return !options->runs || strtoul(options->runs, NULL, 10) >= fewest ||
           fail("--runs takes at least %lu%s", fewest, options->against ? " with --against" : "");
}

bool options_parse(const CommandInfo *command, int argc, char **argv, Options *options, bool *wants_help)
{
    struct option long_options[COUNT(flags) + 1] = {0};
    Buffer short_options = {0};
    if (str_among(command->name, "watch time run") && !take_foreign_words(command, &argc, argv, options))
        return false;
    // The options after the build's first word are the build's.
    if (command->run == command_import || command->run == command_exec)
        buffer_add_char(&short_options, '+');
    buffer_add(&short_options, ":h");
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
        if (letter == ':')
            return fail("a value must follow %s", argv[optind - 1]);
        if (letter == '?' && optopt)
            return fail("there is no option -%c", optopt);
        if (letter == '?')
            return fail("there is no option %s", argv[optind - 1]);
        if (!take(options, letter, optarg))
            return false;
    }
    options->operands = list_from((const char *const *)argv + optind, (size_t)(argc - optind));
    if (options->operands.count > command->most_operands) {
        fail("\"%s\" is one argument too many", options->operands.items[command->most_operands]);
        return command->run == command_run && hint("the program's arguments go after --");
    }
    if (command->run == command_watch)
        return check_watch(options);
    if (command->run == command_time)
        return check_time(options);
    options->changes_files = str_among(str_or(str_after(command->name, "ptx "), ""), "pin unpin reset keep");
    if (options->operands.count >= command->fewest_operands || options->kernel)
        return true;
    return fail("`cuninja %s` needs%s%s", command->name, command->operands,
                takes(command, 'K') ? ", or --kernel" : "");
}
