#include "formats/make_args.h"

#include <string.h>

#define SWITCHES "bBdehikLmnpqrRsStvw"

// The list that gets the option's value, or NULL. A long name may be cut short.
static StrList *list_for(MakeArgs *args, const char *name)
{
    const bool is_long = strlen(name) > strlen("--d");
    if (str_equal(name, "C") || (is_long && str_starts("--directory", name)))
        return &args->folders;
    if (str_equal(name, "f") || (is_long && (str_starts("--file", name) || str_starts("--makefile", name))))
        return &args->makefiles;
    return NULL;
}

// Returns whether the next word is its value.
static bool take_option(MakeArgs *args, const char *word, const char *next_word)
{
    const char *name = NULL;
    const char *value = NULL;
    if (str_starts(word, "--")) {
        ADD(&args->long_options, word);
        name = str_copy(word, strcspn(word, "="));
        value = str_after(word + strlen(name), "=");
    } else {
        const char *letter = word + 1 + strspn(word + 1, SWITCHES);
        buffer_add_bytes(&args->switches, word + 1, (size_t)(letter - word - 1));
        name = str_copy(letter, *letter != '\0');
        value = *letter && letter[1] ? letter + 1 : NULL;
    }
    StrList *list = list_for(args, name);
    if (list)
        ADD(list, value ? value : next_word);
    return list && !value;
}

MakeArgs make_args_parse(StrList words)
{
    MakeArgs args = {0};
    for (size_t i = 0; i < words.count; i++)
        if (*words.items[i] == '-')
            i += take_option(&args, words.items[i], i + 1 < words.count ? words.items[i + 1] : NULL);
    return args;
}

MakeArgs make_args_inherited(const char *makeflags)
{
    // An escaped space is part of its word.
    const StrList pieces = list_split(str_replace(makeflags, "\\ ", "\n"), " ");
    StrList words = {0};
    // The variables of the command line follow a "--".
    for (size_t i = 0; i < list_find(pieces, "--"); i++)
        ADD(&words, str_replace(pieces.items[i], "\n", " "));
    // The switches come first, without their dash.
    if (words.count && !strpbrk(words.items[0], "-="))
        words.items[0] = str_concat("-", words.items[0]);
    return make_args_parse(words);
}
