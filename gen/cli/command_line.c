#include "cli/command_line.h"

#include "base/diag.h"
#include "edits/changes/pin_notes.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    VALUE_NONE,        // bool
    VALUE_TEXT,        // const char *
    VALUE_CHOICE,      // the same, and one of the words between the bars of `value`
    VALUE_ARCH,        // the same, with 9.0 turned into 90
    VALUE_NUMBER,      // OptionNumber
    VALUE_REAL,        // OptionReal
    VALUE_LIST,        // StrList
    VALUE_ASSIGNMENTS, // the same, each NAME=VALUE
} ValueType;

typedef struct {
    const char *name;
    ValueType type;
    size_t field;             // in Options
    const char *value, *help; // no help for one that only the rules give
} OptionInfo;

#define FIELD(name) offsetof(Options, name)

static const OptionInfo option_table[OPTION_COUNT] = {
    [OPTION_FILE] = {"-f", VALUE_TEXT, FIELD(query.file), "FILE", "the description (default: cuninja.json)"},
    [OPTION_BUILD] = {"-B", VALUE_TEXT, FIELD(query.build), "DIR", "the build folder (default: build)"},
    [OPTION_DEFINE] = {"-D", VALUE_ASSIGNMENTS, FIELD(defines), "NAME=VALUE",
                       "set an option, archs, pins, tools.NAME or env.NAME, and remember it"},
    [OPTION_UNDEFINE] = {"-U", VALUE_LIST, FIELD(undefines), "NAME", "forget a -D"},
    [OPTION_BACKEND] = {"--backend", VALUE_CHOICE, FIELD(backend), "ninja|make", "which rules to write"},
    [OPTION_JOBS] = {"-j", VALUE_NUMBER, FIELD(jobs), "N", "run N steps at once"},
    [OPTION_KEEP_GOING] = {"-k", VALUE_NONE, FIELD(keep_going), NULL, "keep going after a failure"},
    [OPTION_VERBOSE] = {"-v", VALUE_NONE, FIELD(verbose), NULL, "print each command"},
    [OPTION_TARGET] = {"--target", VALUE_TEXT, FIELD(query.target), "T", "only this target"},
    [OPTION_ARCH] = {"--arch", VALUE_ARCH, FIELD(query.arch), "90", "only this architecture"},
    [OPTION_VARIANT] = {"--variant", VALUE_TEXT, FIELD(query.variant), "NAME",
                        "only this variant of the source"},
    [OPTION_KERNEL] = {"--kernel", VALUE_TEXT, FIELD(query.kernel), "NAME",
                       "only functions of this name, or with it in their names"},
    [OPTION_TO] = {"--to", VALUE_TEXT, FIELD(new_name), "NAME", "the function's new name"},
    [OPTION_FROM] = {"--from", VALUE_TEXT, FIELD(from), "FILE",
                     "carry over this pin, or this PTX file that is no longer built"},
    [OPTION_DIFF] = {"--diff", VALUE_NONE, FIELD(diff), NULL, "show what the edit changed in it"},
    [OPTION_REGISTERS] = {"--registers", VALUE_NONE, FIELD(registers), NULL,
                          "also show lines in which only register numbers differ"},
    [OPTION_SOURCE] = {"--source", VALUE_NONE, FIELD(with_source), NULL,
                       "put the source's text between the instructions"},
    [OPTION_AGAINST] = {"--against", VALUE_TEXT, FIELD(against), "SIDE",
                        "compare with compiler, pin or a git revision"},
    [OPTION_RUNS] = {"--runs", VALUE_NUMBER, FIELD(runs), "N", "run each program N times"},
    [OPTION_WHY] = {"--why", VALUE_TEXT, FIELD(why), "TEXT", "the reason, which the pin keeps"},
    [OPTION_RTOL] = {"--rtol", VALUE_REAL, FIELD(rtol), "X",
                     "results may differ by this share of their value"},
    [OPTION_ATOL] = {"--atol", VALUE_REAL, FIELD(atol), "X", "results may differ by this much"},
    [OPTION_MIN_SPEEDUP] = {"--min-speedup", VALUE_REAL, FIELD(min_speedup), "X",
                            "fail if a changed kernel gains less, as with 1.05"},
    [OPTION_LIST] = {"--list", VALUE_NONE, FIELD(list), NULL, "print the tests' names, and build nothing"},
    [OPTION_JUNIT] = {"--junit", VALUE_TEXT, FIELD(junit), "FILE", "write the results as JUnit XML"},
    [OPTION_TYPE] = {"--type", VALUE_LIST, FIELD(types), "[BUFFER=]TYPE",
                     "compare it as f16, bf16, f32, s8 and so on"},
    [OPTION_LAUNCH] = {"--launch", VALUE_NUMBER, FIELD(launch), "N", "save the Nth launch (default: 1)"},
    [OPTION_LAUNCHES] = {"--launches", VALUE_NUMBER, FIELD(launches), "N",
                         "check just the first N launches of each shape"},
    [OPTION_SHAPES] = {"--shapes", VALUE_NUMBER, FIELD(shapes), "N",
                       "check up to N shapes of each kernel (default: 64)"},
    [OPTION_ONCE] = {"--once", VALUE_NONE, FIELD(once), NULL,
                     "run the command once, and do not compare its output"},
    [OPTION_TIMEOUT] = {"--timeout", VALUE_NUMBER, FIELD(timeout), "SECONDS",
                        "take a launch for hung after so long (default: 30)"},
    [OPTION_WITH] = {"--with", VALUE_TEXT, FIELD(with), "TOOL",
                     "run it under a command such as ncu or compute-sanitizer"},
    [OPTION_PREFIX] = {"--prefix", VALUE_TEXT, FIELD(prefix), "DIR",
                       "where it will be used (default: /usr/local)"},
    [OPTION_DESTDIR] = {"--destdir", VALUE_TEXT, FIELD(destdir), "DIR",
                        "put the prefix below this folder (default: $DESTDIR)"},
    [OPTION_LIBDIR] = {"--libdir", VALUE_TEXT, FIELD(libdir), "DIR",
                       "the libraries' folder, from the prefix (default: lib)"},
    [OPTION_NO_ABSOLUTE_RPATH] = {"--no-absolute-rpath", VALUE_NONE, FIELD(no_absolute_rpath), NULL,
                                  "keep only the run paths that start at $ORIGIN"},
    [OPTION_CHECK] = {"--check", VALUE_NONE, FIELD(check), NULL,
                      "fail unless all edits are pinned, and all pins are in use"},
    [OPTION_CHECK_SPILLS] = {"--check", VALUE_NONE, FIELD(check), NULL,
                             "fail if a kernel has more spills or stack"},
    [OPTION_EXIT_CODE] = {"--exit-code", VALUE_NONE, FIELD(exit_code), NULL,
                          "fail if there is any difference"},
    [OPTION_MARKDOWN] = {"--markdown", VALUE_NONE, FIELD(markdown), NULL,
                         "print Markdown, for a pull request's comment"},
    [OPTION_OUTPUT] = {"-o", VALUE_TEXT, FIELD(output), "FILE",
                       "where to write the page (default: in the build folder)"},
    [OPTION_JSON] = {"--json", VALUE_NONE, FIELD(json), NULL, "print JSON"},
    [OPTION_FILTER] = {"--filter", VALUE_TEXT, FIELD(filter), "TEXT",
                       "only kernels with TEXT in their names"},
    [OPTION_MAX_REGISTERS] = {"--max-registers", VALUE_NUMBER, FIELD(max_registers), "N",
                              "fail if a kernel uses more registers"},
    [OPTION_NO_SPILLS] = {"--no-spills", VALUE_NONE, FIELD(no_spills), NULL, "fail if a kernel spills"},
    [OPTION_RUN] = {"--run", VALUE_TEXT, FIELD(run), "COMMAND",
                    "run this through the shell after each good build"},
    [OPTION_STOP] = {"--stop", VALUE_NONE, FIELD(stop), NULL, "end this folder's warm compilers"},
    [OPTION_REGENERATE] = {"--regenerate", VALUE_NONE, FIELD(regenerate), NULL, NULL},
    [OPTION_AUDIT] = {"--audit", VALUE_NONE, FIELD(audit), NULL, NULL},
    [OPTION_HELP] = {"--help", VALUE_NONE, FIELD(help), NULL, "show this"},
};

static bool takes(const CommandInfo *command, OptionId id)
{
    return id == OPTION_HELP || (command->options & OPTION_BIT(id));
}

void command_line_print_help(const CommandInfo *command)
{
    printf("usage: cuninja %s [OPTION...]%s\n%s\n\n", command->name, command->operands, command->summary);
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        const OptionInfo *option = &option_table[id];
        if (takes(command, id) && option->help)
            printf("  %-22s %s\n", list_join(LIST(option->name, option->value), " "), option->help);
    }
}

// What getopt returns for it: its letter, or a number that is none.
static int getopt_code(OptionId id)
{
    const char *name = option_table[id].name;
    return str_starts(name, "--") ? UINT8_MAX + 1 + (int)id : name[1];
}

static const OptionInfo *option_for(const CommandInfo *command, int code)
{
    if (code == 'h')
        return &option_table[OPTION_HELP];
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        if (takes(command, id) && getopt_code(id) == code)
            return &option_table[id];
    return NULL;
}

static bool read_number(const OptionInfo *option, const char *text, OptionNumber *number)
{
    errno = 0;
    *number = (OptionNumber){true, strtoul(text, NULL, 10)};
    if (text[strspn(text, "0123456789")] || errno)
        return fail("%s takes a whole number, not \"%s\"", option->name, text);
    return true;
}

static bool read_real(const OptionInfo *option, const char *text, OptionReal *real)
{
    real->is_given = true;
    return amount_parse(text, &real->value) ||
           fail("%s takes a number that is not negative, such as 1.05 or 1e-5, not \"%s\"", option->name,
                text);
}

static bool store(const OptionInfo *option, const char *value, Options *options)
{
    void *field = (char *)options + option->field;
    if (option->type != VALUE_NONE && !*value)
        return fail("the value of %s is empty", option->name);
    if (option->type == VALUE_CHOICE && !list_has(list_split(option->value, "|"), value))
        return fail("%s takes %s, not \"%s\"", option->name, str_replace(option->value, "|", " or "), value);
    if (option->type == VALUE_ASSIGNMENTS && (!strchr(value, '=') || *value == '='))
        return fail("%s takes NAME=VALUE, not \"%s\"", option->name, value);
    switch (option->type) {
    case VALUE_NONE:
        *(bool *)field = true;
        break;
    case VALUE_TEXT:
    case VALUE_CHOICE:
        *(const char **)field = value;
        break;
    case VALUE_ARCH:
        *(const char **)field = str_replace(value, ".", "");
        break;
    case VALUE_NUMBER:
        return read_number(option, value, field);
    case VALUE_REAL:
        return read_real(option, value, field);
    case VALUE_LIST:
    case VALUE_ASSIGNMENTS:
        ADD((StrList *)field, value);
        break;
    }
    return true;
}

// `word` is the one that getopt has just refused.
static bool refuse(const CommandInfo *command, const char *word)
{
    const OptionInfo *known = option_for(command, optopt);
    if (known && known->type == VALUE_NONE)
        return fail("%s takes no value", known->name);
    if (known)
        return fail("a value must follow %s", known->name);
    if (optopt)
        return fail("there is no option -%c", optopt);
    return fail("there is no option %s", word);
}

static bool read_options(const CommandInfo *command, int argc, char **argv, Options *options)
{
    struct option long_options[OPTION_COUNT + 1] = {0};
    size_t long_count = 0;
    Buffer letters = {0};
    buffer_add(&letters, command->foreign == FOREIGN_FROM_FIRST_OPERAND ? "+:h" : ":h");
    for (OptionId id = 0; id < OPTION_COUNT; id++) {
        if (!takes(command, id))
            continue;
        const OptionInfo *option = &option_table[id];
        const char *long_name = str_after(option->name, "--");
        const bool has_value = option->type != VALUE_NONE;
        if (long_name)
            long_options[long_count++] = (struct option){long_name, has_value, NULL, getopt_code(id)};
        else
            buffer_format(&letters, "%c%s", getopt_code(id), has_value ? ":" : "");
    }
    for (int code = 0;
         !options->help && (code = getopt_long(argc, argv, letters.data, long_options, NULL)) != -1;) {
        const OptionInfo *option = option_for(command, code);
        if (!option)
            return refuse(command, argv[optind - 1]);
        if (!store(option, optarg, options))
            return false;
    }
    options->operands = list_from((const char *const *)argv + optind, (size_t)(argc - optind));
    return true;
}

// Targets come before "--", and another program's words after it. Shortens the arguments to the former.
static bool take_foreign_words(const CommandInfo *command, int *argc, char **argv, Options *options)
{
    const StrList words = list_from((const char *const *)argv, (size_t)*argc);
    const size_t dashes = list_find(words, "--");
    if (dashes == words.count ||
        (command->foreign != FOREIGN_COMMAND && command->foreign != FOREIGN_ARGUMENTS))
        return true;
    *argc = (int)dashes;
    options->command = list_tail(words, dashes + 1);
    return options->command.count || command->foreign == FOREIGN_ARGUMENTS ||
           fail("a command must follow --");
}

static bool check_operands(const CommandInfo *command, const Options *options)
{
    if (options->operands.count > command->most_operands) {
        fail("\"%s\" is one argument too many", options->operands.items[command->most_operands]);
        return command->foreign == FOREIGN_ARGUMENTS && hint("the program's arguments go after --");
    }
    if (options->operands.count >= command->fewest_operands || options->query.kernel)
        return true;
    return fail("`cuninja %s` needs%s%s", command->name, command->operands,
                takes(command, OPTION_KERNEL) ? ", or --kernel" : "");
}

bool command_line_parse(const CommandInfo *command, int argc, char **argv, Options *options)
{
    *options = (Options){.query.changes_files = command->traits & CHANGES_FILES};
    if (!take_foreign_words(command, &argc, argv, options) || !read_options(command, argc, argv, options))
        return false;
    if ((command->traits & SELECTS_PTX) && options->operands.count)
        options->query.source = options->operands.items[0];
    return options->help ||
           (check_operands(command, options) && (!command->check || command->check(options)));
}
