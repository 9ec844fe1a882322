#include "import/host_args.h"

#include "base/file.h"
#include "base/shell.h"

#include <string.h>

#define VALUED_HOST_FLAGS                                                                                    \
    "-o -x -D -U -I -isystem -iquote -idirafter -include -imacros -l -L -MF -MT -MQ -Xlinker -Xassembler "   \
    "-Xpreprocessor -u -T -z --param"

static NvccRole host_role(const char *flag)
{
    static const struct {
        const char *flags;
        NvccRole role;
    } roles[] = {{"-o", NVCC_OUTPUT},
                 {"-x", NVCC_LANGUAGE},
                 {"-c", NVCC_COMPILE},
                 {"-shared", NVCC_SHARED},
                 {"-D", NVCC_DEFINE},
                 {"-I", NVCC_INCLUDE},
                 {"-isystem", NVCC_SYSTEM_INCLUDE},
                 {"-l", NVCC_LIBRARY},
                 {"-L", NVCC_LIBRARY_FOLDER},
                 {"-std=", NVCC_STD},
                 {"-MD -MMD -MP -MF -MT -MQ", NVCC_DEPS},
                 {"-E -S -M -MM -r -fsyntax-only", NVCC_UNSPLIT_MODE}};
    for (size_t i = 0; i < COUNT(roles); i++)
        if (str_among(flag, roles[i].flags))
            return roles[i].role;
    return *flag == '-' ? NVCC_OTHER : NVCC_INPUT;
}

NvccArgs host_args_parse(StrList words)
{
    NvccArgs args = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (str_among(word, VALUED_HOST_FLAGS) && i + 1 < words.count) {
            PUSH(&args, {host_role(word), words.items[i + 1], LIST(word, words.items[i + 1])});
            i++;
            continue;
        }
        size_t name_size = strlen(word);
        const StrList joined = LIST("-isystem", "-std=", "-MF", "-MT", "-D", "-I", "-l", "-L", "-o", "-x");
        EACH (prefix, joined)
            name_size = str_starts(word, *prefix) ? strlen(*prefix) : name_size;
        PUSH(&args,
             {host_role(str_copy(word, name_size)), *word == '-' ? word + name_size : word, LIST(word)});
    }
    return args;
}

StrList with_response_files(StrList words)
{
    StrList expanded = {0};
    EACH (word, words)
        if (**word != '@' || !file_text(*word + 1) || !shell_split(file_text(*word + 1), NULL, &expanded))
            ADD(&expanded, *word);
    return expanded;
}
