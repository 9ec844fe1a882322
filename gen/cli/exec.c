// `cuninja exec`. It ends as its command does, unless that has left out an edit or a pin.
#include "adopt/wrapper/review.h"
#include "adopt/wrapper/toolkit_folder.h"
#include "base/subprocess.h"
#include "cli/options.h"

#include <stdlib.h>

bool command_exec(const Options *options)
{
    Review review;
    if (!redirect_to_wrapper() || !review_before(options->operands, &review))
        return false;
    const Subprocess *command = subprocess_run_in_front(options->operands);
    if (!review_after(&review, command && !command->status) || !command)
        return false;
    if (command->signal)
        signals_die_of(command->signal);
    if (command->status)
        exit(command->status);
    return true;
}
