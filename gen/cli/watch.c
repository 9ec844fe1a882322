// `cuninja watch`.
#include "watch/watch.h"

#include "cli/options.h"

#include <stdio.h>

bool command_watch(const Options *options)
{
    const Watched watched = {&options->query, options_gen_request(options),
                             options_backend_run(options, options->operands), options->command, options->run};
    if (!options->stop)
        return watch_until_stopped(&watched);
    size_t count = 0;
    if (!watch_stop_compilers(watched_possible_layouts(&watched), &count))
        return false;
    if (count)
        printf("cuninja: ended %zu warm compiler%s\n", count, count == 1 ? "" : "s");
    else
        puts("cuninja: found no warm compilers here; -B names another build folder");
    return true;
}
