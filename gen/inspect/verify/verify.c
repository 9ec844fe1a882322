#include "inspect/verify/verify.h"

#include "inspect/replay/replayer.h"
#include "inspect/verify/collection.h"

static bool refuse_unchanged(const VerifyRequest *request)
{
    fail("no kernel differs from %s, so there is nothing to compare", side_title(request->side));
    if (request->side.kind == SIDE_REVISION)
        return false;
    return hint(
        "`cuninja ptx edit --kernel NAME` makes an edit; for a change of the source, use --against HEAD");
}

static CollectionPlan plan_for(const Session *session, KernelPairs pairs)
{
    const VerifyRequest *request = session->request;
    CollectionPlan plan = {session->cupti, request->launches ? request->launches : DEFAULT_LAUNCHES,
                           request->launches ? 0 : DEFAULT_VARIANTS,
                           request->shapes ? request->shapes : DEFAULT_SHAPES,
                           .timeout = request->timeout ? request->timeout : DEFAULT_TIMEOUT};
    EACH (pair, pairs)
        for (CodeVersion version = 0; !pair->why_not && version < VERSION_COUNT; version++)
            plan_watch(&plan, pair->symbol, pair->code[version].variables);
    return plan;
}

static const char *pair_key(const KernelPair *pair)
{
    return str_format("%s %s %s", pair->symbol, pair->unit->target, unit_label(pair->unit));
}

static void add_launches(const Session *session, const PairSearch *search, const Collection *collection,
                         ReplayJob *job, Map *launched, Results *results)
{
    EACH (capture, collection->captures) {
        KernelPairs pairs = {0};
        if (!collection_identify(collection, capture, search, &pairs))
            PUSH(results, result_new(capture->symbol, OUTCOME_UNCHECKED, error_as_reason()));
        EACH (pair, pairs) {
            map_add(launched, pair_key(pair));
            if (!pair->why_not && !session_add_launch(session, pair, capture->path, (StrList){0}, job))
                PUSH(results, result_new(pair->symbol, OUTCOME_UNCHECKED, error_as_reason()));
        }
    }
}

static bool has_incident(const Collection *collection, const char *symbol)
{
    EACH (incident, collection->incidents)
        if (str_equal(incident->symbol, symbol))
            return true;
    return false;
}

static void add_unlaunched(const Session *session, const PairSearch *search, const Collection *collection,
                           const Map *launched, Results *results)
{
    const char *program = session->command.argv.items[0];
    EACH (pair, search->pairs) {
        const char *reason = pair->why_not;
        if (!reason && !map_get(launched, pair_key(pair)) && !has_incident(collection, pair->symbol))
            reason = collection->started ? str_format("%s never launched this kernel of %s (target %s)",
                                                      program, unit_label(pair->unit), pair->unit->target)
                                         : str_format("%s never launched it: it did not start CUDA", program);
        if (reason)
            PUSH(results, result_new(pair->symbol, OUTCOME_UNCHECKED, reason));
    }
    EACH (label, search->unfit)
        if (!session->request->query.kernel)
            PUSH(results,
                 result_new(
                     *label, OUTCOME_UNCHECKED,
                     str_format(
                         "the build has no machine code of it for this GPU; add %u to the architectures",
                         session->gpu)));
}

static bool is_idle(const cJSON *result)
{
    return json_bool(result, "idle") && result_outcome(result) == OUTCOME_UNCHECKED;
}

// A launch that changes nothing proves nothing, but does no harm beside one that does.
static Results without_idle(Results all)
{
    Map busy = {0};
    Results kept = {0};
    EACH (result, all)
        if (!is_idle(*result))
            map_add(&busy, json_string(*result, "symbol"));
    EACH (result, all)
        if (!is_idle(*result) || !map_get(&busy, json_string(*result, "symbol")))
            PUSH(&kept, *result);
    return kept;
}

static bool verify_in(Session *session, Verification *verification)
{
    const VerifyRequest *request = session->request;
    PairSearch search;
    if (!session_build(session, CHOOSE_CHANGED, &search))
        return false;
    if (!search.pairs.count && request->query.kernel)
        return fail("%s does not differ from %s, so there is nothing to compare", request->query.kernel,
                    side_title(request->side));
    if (!search.pairs.count && !search.unfit.count)
        return refuse_unchanged(request);
    const CollectionPlan plan = plan_for(session, search.pairs);
    Collection collection = {0};
    if (plan.kernels.count &&
        !collection_run(&plan, session->command, request->output, session->scratch, &collection))
        return false;
    ReplayJob job = {.mode = REPLAY_CHECK};
    Map launched = {0};
    Results replayed = {0};
    Results others = {0};
    add_launches(session, &search, &collection, &job, &launched, &others);
    session_check_types(session, &job);
    if (!replayer_run(job, session->scratch, &replayed))
        return false;
    *verification = (Verification){
        without_idle(replayed), session->command, collection.process, collection.was_interrupted,
        request->side,          search.pairs,     session->built};
    EACH (incident, collection.incidents)
        PUSH(&others, result_new(incident->symbol, incident->outcome, incident->reason));
    add_unlaunched(session, &search, &collection, &launched, &others);
    EACH (result, others)
        PUSH(&verification->results, *result);
    return true;
}

bool verify_command(const VerifyRequest *request, Verification *verification)
{
    Session session;
    const bool ok = session_open(&session, request) && verify_in(&session, verification);
    session_close(&session);
    return ok;
}

bool verification_note_gain(const Verification *verification, const char *symbol, double speedup)
{
    bool is_pinned = false;
    EACH (pair, verification->pairs)
        if (str_equal(pair->symbol, symbol) &&
            pair_note_gain(pair, verification->side, verification->results, speedup))
            is_pinned = true;
    return is_pinned;
}

static bool has_float_difference(Results results)
{
    EACH (result, results) {
        const cJSON *buffer = NULL;
        cJSON_ArrayForEach (buffer, json_get(*result, "buffers"))
            if (result_outcome(buffer) == OUTCOME_DIFFERS &&
                element_is_float(element_named(json_string(buffer, "type"))))
                return true;
    }
    return false;
}

bool results_check(Results results, Side side)
{
    const char *other = side_title(side);
    switch (results_outcome(results, NULL)) {
    case OUTCOME_UNCHECKED:
        return fail("not all could be compared with %s", other);
    case OUTCOME_DIFFERS:
        return fail("the result differs from that of %s", other) ||
               (has_float_difference(results) && hint("if that is rounding, --rtol and --atol allow for it"));
    case OUTCOME_RACE:
        return fail("your code's result varies from run to run, and that of %s does not", other);
    case OUTCOME_CRASH:
        return fail("your code crashes") ||
               hint("`cuninja replay --with compute-sanitizer` finds the place in a captured launch");
    case OUTCOME_HANG:
        return fail("your code hangs");
    default:
        return true;
    }
}

bool verification_check(const Verification *verification)
{
    const char *program = verification->command.argv.items[0];
    const int status = verification->process.status;
    const char *ending = verification->was_interrupted ? "was interrupted" : process_ending(status);
    const bool has_failed = status || verification->was_interrupted;
    if (!results_check(verification->results, verification->side))
        return has_failed && hint("%s %s", program, ending);
    return !has_failed || fail("the launches above pass, but %s %s", program, ending);
}
