#include "analyzer/formats/jfr/requests.h"

#include <stdlib.h>

#include "analyzer/engine/model/requests.h"

/* Keeps the keys of these requests apart from those that the same JVM's other files give. */
#define FIRST_REQUEST_KEY (UINT64_C(1) << 63)

/* Of two calls that start together, the outer one comes first. */
static int compare_calls(const void *left_item, const void *right_item)
{
    const struct call *left = left_item;
    const struct call *right = right_item;

    if (left->process != right->process) {
        return COMPARE(left->process, right->process);
    }
    if (left->thread != right->thread) {
        return COMPARE(left->thread, right->thread);
    }
    if (left->start_ns != right->start_ns) {
        return COMPARE(left->start_ns, right->start_ns);
    }
    return left->end_ns != right->end_ns ? COMPARE(right->end_ns, left->end_ns)
                                         : COMPARE(left->name, right->name);
}

/* async-profiler works a traced call's start out from two clocks, so a callee can seem to start
 * just before its caller. Calls cannot overlap in part, so one that is mostly inside another is
 * inside. */
static bool is_early_callee(const struct call *earlier, const struct call *later)
{
    return earlier->thread != 0 && earlier->thread == later->thread && !earlier->is_span &&
           earlier->end_ns <= later->end_ns &&
           later->start_ns - earlier->start_ns < earlier->end_ns - later->start_ns;
}

/* Sorts the calls and drops those that lie inside another. Returns how many it dropped. */
static size_t keep_outermost(struct calls *calls)
{
    struct call *list = calls->list.items;
    size_t count = calls->list.count;
    size_t kept = 0;

    array_sort(list, count, sizeof(*list), compare_calls);
    for (size_t i = 0; i < count; i++) {
        while (kept > 0 && is_early_callee(&list[kept - 1], &list[i])) {
            kept--;
        }
        bool is_nested = kept > 0 && list[i].thread != 0 &&
                         list[i].thread == list[kept - 1].thread &&
                         list[i].end_ns <= list[kept - 1].end_ns;
        if (!is_nested) {
            list[kept++] = list[i];
        }
    }
    calls->list.count = kept;
    return count - kept;
}

static void add_requests(struct calls *calls, struct model *model)
{
    size_t first_of_process = model->records[RECORD_REQUEST].count;

    for (size_t i = 0; i < calls->list.count && !model->failed; i++) {
        struct call *call = &calls->list.items[i];
        model->process = call->process;
        call->request = model_request(model, FIRST_REQUEST_KEY + model->request_keys.count);
        struct record record = {
            .start_ns = call->start_ns,
            .length_ns = call->end_ns - call->start_ns,
            .numbers = {[REQUEST_CPU] = UNKNOWN_AMOUNT, [REQUEST_ALLOC] = UNKNOWN_AMOUNT},
            .context = model_simple_context(model, call->thread, KEY_REQUEST, call->name),
            .request = call->request,
        };
        model_add_record(model, RECORD_REQUEST, record);
        if (i + 1 == calls->list.count || call[1].process != call->process) {
            model_derive_request_stats(model, first_of_process);
            first_of_process = model->records[RECORD_REQUEST].count;
        }
    }
}

static void warn_of_missing_calls(const struct calls *calls, size_t nested_count,
                                  struct model *model)
{
    if (calls->has_method_traces && calls->threshold_ns > 0) {
        model_warn_of(model, TOPIC_REQUESTS,
                      "Traced calls that took less than %s were not recorded, so the counts of "
                      "requests are too low and their times too high.",
                      quantity_format((double)calls->threshold_ns, UNIT_NANOSECONDS).text);
    }
    if (calls->has_spans) {
        model_warn_of(model, TOPIC_REQUESTS,
                      "Requests are async-profiler's spans. If the program ends them with "
                      "endIfProfiled, most short ones are missing.");
    }
    if (nested_count > 0) {
        model_warn_of(
            model, TOPIC_REQUESTS,
            "A span or traced call inside another is part of that one, and no request of its "
            "own. There were %s.",
            quantity_format((double)nested_count, UNIT_COUNT).text);
    }
}

void calls_finish(struct calls *calls, struct model *model)
{
    if (calls->list.count > 0 && !model->failed) {
        warn_of_missing_calls(calls, keep_outermost(calls), model);
        add_requests(calls, model);
        /* Samples that were added up have lost their times. */
        if (!(model->wanted_events & TOTALS_ONLY) && !model->failed) {
            calls_claim_samples(calls, model);
        }
    }
    free(calls->list.items);
}
