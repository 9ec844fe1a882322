#include "model/toolchain/cicc_call.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "model/toolchain/plan.h"
#include "model/toolchain/side_files.h"

#include <string.h>

#define OUTPUT_OPTIONS "-o --stub_file_name --gen_c_file_name --gen_device_file_name --module_id_file_name"

static StrList moved_into(StrList argv, const char *preprocessed, const char *folder)
{
    StrList moved = LIST(argv.items[0]);
    for (size_t i = 1; i < argv.count; i++) {
        const char *word = argv.items[i];
        if (str_among(argv.items[i - 1], OUTPUT_OPTIONS) || str_equal(word, preprocessed))
            word = path_join(folder, path_name(word));
        ADD(&moved, word);
    }
    return moved;
}

CiccCall cicc_call_into(CiccCall call, const char *folder)
{
    const char *preprocessed = argv_value(call.preprocess, "-o");
    call.preprocess = moved_into(flags_for_depfile(call.preprocess).others, preprocessed, folder);
    call.command = moved_into(call.command, preprocessed, folder);
    return call;
}

StrList cicc_call_command(const CiccCall *call)
{
    StrList argv = LIST("env");
    // cicc starts no program, so it needs no search path.
    EACH (setting, call->environment)
        if ((*setting)[strcspn(*setting, "+=")] == '=')
            ADD(&argv, *setting);
    list_extend(&argv, call->command);
    return argv;
}

StrList cicc_call_options(const CiccCall *call)
{
    const char *preprocessed = argv_value(call->preprocess, "-o");
    StrList options = {0};
    for (size_t i = 1; i < call->command.count; i++) {
        const char *word = call->command.items[i];
        if (str_ends(word, "_name") || str_equal(word, "-o"))
            i++;
        else if (!str_equal(word, preprocessed))
            ADD(&options, file_info(word).is_regular ? hash_file(word) : word);
    }
    return options;
}
