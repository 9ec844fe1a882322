#include "inspect/timing/experiment.h"

#include "base/diag.h"

bool experiment_measure(const Experiment *experiment, OutputMode mode, Measurement *result)
{
    Launches launches = {0};
    *result = (Measurement){0};
    TimedRun *last = &result->last;
    do {
        if (!recorder_run(experiment->recorder, experiment->command, (StrList){0}, mode, last))
            return false;
        timed_run_name_left_out(last, &result->left_out);
        if (!timed_run_check_launches(last))
            return false;
        const Launches own = last->recording.launches;
        PUSH(&result->busy, busy_time(own, kernel_times_filter(kernel_times(own), experiment->filter)));
        EACH (launch, own)
            PUSH(&launches, *launch);
        result->is_partial |= timed_run_is_partial(last);
        list_extend(&result->modules, last->recording.modules);
    } while (++result->runs < experiment->runs && !last->process.status && !last->was_interrupted);
    result->times = kernel_times(launches);
    return true;
}

bool experiment_refuse_filter(const Experiment *experiment)
{
    return fail("no kernel with \"%s\" in its name was launched", experiment->filter);
}

bool experiment_filter(const Experiment *experiment, KernelTimes *times)
{
    *times = kernel_times_filter(*times, experiment->filter);
    return times->count || experiment_refuse_filter(experiment);
}

bool experiment_enter_contender(const Experiment *experiment, Contender *contender, const char **output)
{
    Measurement result;
    const bool ok = experiment_measure(experiment, OUTPUT_CAPTURE_BOTH, &result) &&
                    timed_run_check_status(&result.last) && experiment_filter(experiment, &result.times);
    *output = str_or(result.last.process.output, "");
    if (result.last.was_interrupted)
        return fail("the sweep was interrupted");
    if (!ok) {
        const int status = result.last.process.status;
        contender->fault = status ? process_ending(status) : "launched no such kernel";
        return !timed_run_rules_out_others(&result.last);
    }
    // Its sum would lack the launches that are missing, and could win by that.
    if (result.is_partial) {
        fail("%s cannot be ranked without all its launches", experiment->command.items[0]);
        if (!result.last.recording.launches_kernels && !result.last.recording.launches_graphs)
            hint("wait for them with cudaDeviceSynchronize(), check its result, and end with exit()");
        contender->fault = "has launches without a time";
        return true;
    }
    contender->times = result.times;
    contender->time = samples_median(result.busy);
    return true;
}
