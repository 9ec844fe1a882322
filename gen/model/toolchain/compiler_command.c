#include "model/toolchain/compiler_command.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_compilers_name(const char *word)
{
    return !strchr(word, '=') &&
           str_matches(path_name(word), "^([^-].*-)?(g\\+\\+|c\\+\\+|clang\\+\\+|gcc|cc|clang)(-[0-9.]+)?$");
}

// A compiler of an unknown name is the last word before the options.
static size_t compilers_position(StrList words)
{
    for (size_t i = 0; i < words.count; i++)
        if (has_compilers_name(words.items[i]) && !file_info(words.items[i]).is_folder)
            return i;
    size_t position = 0;
    while (position + 1 < words.count && !strchr("-@", *words.items[position + 1]))
        position++;
    return position;
}

bool compiler_command_read(const char *text, CompilerCommand *command)
{
    // A path may hold spaces.
    *command = (CompilerCommand){.compiler = program_on_path(text)};
    if (command->compiler)
        return true;
    StrList words = {0};
    if (!shell_split(text, NULL, &words) || !words.count)
        return false;
    const size_t position = compilers_position(words);
    command->compiler = program_on_path(words.items[position]);
    command->arguments = list_tail(words, position + 1);
    if (!command->compiler || !position)
        return command->compiler != NULL;
    if (str_matches(words.items[0], "^[A-Za-z_][A-Za-z0-9_]*="))
        ADD(&command->launcher, "env");
    list_add_all(&command->launcher, words.items, position);
    command->launcher.items[0] = program_on_path(command->launcher.items[0]);
    return command->launcher.items[0] != NULL;
}

bool compiler_command_program(const CompilerCommand *command, const char *folder, const char **program)
{
    *program = command->compiler;
    if (!command->launcher.count)
        return true;
    StrList words = list_copy(command->launcher);
    ADD(&words, command->compiler);
    // The fingerprint makes the script change when a program behind it does.
    const char *script =
        str_format("#!/bin/sh\n# %s\nexec %s \"$@\"\n",
                   files_fingerprint(LIST(words.items[0], command->compiler)), shell_join(words));
    // nvcc and cuninja both go by a compiler's name.
    *program = path_join(path_real(folder),
                         str_format("%s/%s", hash_name(shell_join(words)), path_name(command->compiler)));
    if (!file_update(*program, bytes_of(script)))
        return false;
    return access(*program, X_OK) == 0 || chmod(*program, 0755) == 0 ||
           fail_system("cannot make %s executable", *program);
}
