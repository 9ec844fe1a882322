#include "model/toolchain/launcher.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"
#include "formats/host_flags.h"

#include <elf.h>
#include <string.h>

bool compiler_is_launcher(const char *compiler)
{
    Bytes start;
    if (!file_read_start(compiler, SELFMAG, &start))
        return false;
    const bool is_binary = bytes_are(start, ELFMAG);
    return !is_binary || !str_matches(path_name(path_real(compiler)),
                                      "^(.*-)?(gcc|g\\+\\+|c\\+\\+|clang|clang\\+\\+)(-[0-9.]+)?$");
}

static StrList ask_for_commands(const char *launcher)
{
    const StrList question =
        LIST("env", "-u", "COLUMNS", "LC_ALL=C", launcher, "-###", "-E", "-x", "c", "/dev/null");
    return list_split(process_run(question, NULL, OUTPUT_CAPTURE_BOTH).output, "\n");
}

StrList launcher_header_flags(const char *launcher)
{
    const StrList lines = ask_for_commands(launcher);
    StrList words = {0};
    EACH (line, lines)
        if (**line == ' ')
            shell_split(*line, NULL, &words);
    StrList found = {0};
    const HostFlags flags = host_flags_parse(words);
    EACH (flag, flags)
        if (host_role_is_header_folder(flag->role) || (flag->role == HOST_DEFINE && *flag->value != '_'))
            list_extend(&found, flag->words);
    return found;
}

const char *launcher_identity(const char *launcher)
{
    const StrList lines = ask_for_commands(launcher);
    // The commands and the versions. Other lines repeat the environment.
    StrList answer = {0};
    EACH (line, lines)
        if (**line == ' ' || strstr(*line, " version "))
            ADD(&answer, *line);
    return hash_list(answer);
}
