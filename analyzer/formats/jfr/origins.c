/*
 * Several events can describe the same bytes or the same time, as when a profiler runs beside the
 * JDK's recorder. For each moment only the best origin is kept, and its faults are named.
 */
#include <stdlib.h>

#include "analyzer/engine/model/process_cpu.h"
#include "analyzer/formats/jfr/merge.h"
#include "profile/format.h"

#define PERCENT 100.0
#define GOOD_COVERAGE_PERCENT 70.0

static const struct {
    enum event_kind kind;
    const char *warning; /* or NULL */
} ORIGINS[ORIGIN_COUNT] = {
    [ORIGIN_EXECUTION_SAMPLES] =
        {EVENT_CPU, "JFR's execution samples see only threads that run Java code, not "
                    "native code, GC or JIT, and their time is samples times the period."},
    [ORIGIN_CPU_TIME_SAMPLES] = {EVENT_CPU, NULL},
    [ORIGIN_PROFILER_CPU] = {EVENT_CPU, NULL},
    [ORIGIN_THREAD_EVENTS] =
        {EVENT_WALL, "JFR has no wall samples. Elapsed time is its execution samples plus "
                     "the waits, sleeps and I/O that passed its thresholds and ended in time."},
    [ORIGIN_DATADOG_WALL] = {EVENT_WALL, "Datadog samples only some threads at each wall-clock "
                                         "tick, so elapsed times are too low."},
    [ORIGIN_PROFILER_WALL] = {EVENT_WALL, NULL},
    [ORIGIN_OUTSIDE_TLAB_ONLY] = {EVENT_ALLOC, "Only allocations outside TLABs were recorded."},
    [ORIGIN_ALLOCATION_SAMPLES] =
        {EVENT_ALLOC, "JFR's allocation samples favour large objects, so a site's bytes "
                      "can be far off. They give no object counts and no TLAB split."},
    [ORIGIN_TLAB_EVENTS] = {EVENT_ALLOC,
                            "JFR charges a whole TLAB to the object that opened it, which "
                            "favours large objects. Bytes outside TLABs are exact."},
    [ORIGIN_ASYNC_PROFILER_ALLOC] = {EVENT_ALLOC,
                                     "async-profiler's allocation weights are biased by "
                                     "object size, so a site's bytes can be far off."},
    [ORIGIN_ESTIMATED_ALLOC] = {EVENT_ALLOC, NULL},
    [ORIGIN_OLD_OBJECTS] = {EVENT_LIVE,
                            "JFR keeps a few old objects as leak candidates. They have no "
                            "weights, so they are no estimate of the live heap."},
    [ORIGIN_ASYNC_PROFILER_LIVE] = {EVENT_LIVE, "async-profiler tracks a limited number of live "
                                                "objects, so a large live heap reads too low."},
    [ORIGIN_ESTIMATED_LIVE] = {EVENT_LIVE, NULL},
    [ORIGIN_JDK_LOCKS] = {EVENT_LOCK, "JFR records only the waits that pass its threshold, so many "
                                      "short waits do not show."},
    [ORIGIN_ASYNC_PROFILER_LOCKS] = {EVENT_LOCK, "async-profiler leaves out waits that are shorter "
                                                 "than its lock interval, or most of them."},
    [ORIGIN_ESTIMATED_LOCKS] = {EVENT_LOCK, NULL},
    [ORIGIN_ASYNC_PROFILER_MALLOC] = {EVENT_NATIVE_ALLOC,
                                      "async-profiler does not see mmap, and samples malloc at a "
                                      "fixed interval, which a regular pattern of calls can bias."},
    [ORIGIN_ESTIMATED_MALLOC] = {EVENT_NATIVE_ALLOC, NULL},
    [ORIGIN_ESTIMATED_NATIVE] = {EVENT_NATIVE, NULL},
};

enum event_kind origin_kind(enum origin origin)
{
    return ORIGINS[origin].kind;
}

/* Orders by origin, process and time. Batches that overlap in time are equal. */
static int compare_coverage(const void *left_item, const void *right_item)
{
    const struct batch *left = left_item;
    const struct batch *right = right_item;

    if (left->origin != right->origin) {
        return COMPARE(left->origin, right->origin);
    }
    if (left->process != right->process) {
        return COMPARE(left->process, right->process);
    }
    return (left->span.start_ns > right->span.end_ns) - (left->span.end_ns < right->span.start_ns);
}

static int compare_batches(const void *left_item, const void *right_item)
{
    const struct batch *left = left_item;
    const struct batch *right = right_item;

    if (left->origin != right->origin || left->process != right->process) {
        return compare_coverage(left, right);
    }
    return COMPARE(left->span.start_ns, right->span.start_ns);
}

/* Sets to 0 the values of those of the batch's events whose time the origin `better` covers. */
static size_t clear_covered(struct merge *merge, const struct batch *batch, enum origin better)
{
    struct events *events = &merge->model->events[origin_kind(better)];
    struct batch wanted = {.origin = better, .process = batch->process};
    size_t cleared = 0;

    for (size_t i = batch->first; i < batch->end; i++) {
        int64_t time_ns = events->time_ns[i];
        time_ns = time_ns < batch->span.start_ns ? batch->span.start_ns : time_ns;
        time_ns = time_ns > batch->span.end_ns ? batch->span.end_ns : time_ns;
        wanted.span = (struct span){time_ns, time_ns};
        if (events->value[i] > 0 && bsearch(&wanted, merge->batches.items, merge->batches.count,
                                            sizeof(wanted), compare_coverage)) {
            events->value[i] = 0;
            cleared++;
        }
    }
    return cleared;
}

/* Fills `is_used` with the origins that have events left. */
static void clear_repeats(struct merge *merge, bool *is_used)
{
    bool is_present[ORIGIN_COUNT] = {false};
    bool has_cleared[EVENT_KIND_COUNT] = {false};

    array_sort(merge->batches.items, merge->batches.count, sizeof(struct batch), compare_batches);
    for (size_t i = 0; i < merge->batches.count; i++) {
        is_present[merge->batches.items[i].origin] = true;
    }
    for (size_t i = 0; i < merge->batches.count; i++) {
        const struct batch *batch = &merge->batches.items[i];
        enum event_kind kind = origin_kind(batch->origin);
        size_t cleared = 0;
        for (enum origin better = batch->origin + 1; better < ORIGIN_COUNT; better++) {
            if (is_present[better] && origin_kind(better) == kind) {
                cleared += clear_covered(merge, batch, better);
            }
        }
        bool has_events = cleared < batch->end - batch->first;
        has_cleared[kind] |= cleared > 0;
        is_used[batch->origin] |= has_events;
        if (EVENT_KINDS[kind].shape == SHAPE_SNAPSHOT && has_events) {
            merge->model->process = batch->process;
            model_add_snapshot(merge->model, kind, batch->span.end_ns);
        }
    }
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (has_cleared[kind]) {
            events_drop_cleared(&merge->model->events[kind]);
        }
    }
}

static void warn_of_coverage(struct model *model)
{
    const struct events *samples = &model->events[EVENT_CPU];
    double sampled_ns = 0;

    model_join_spans(model);
    for (size_t i = 0; i < samples->length; i++) {
        sampled_ns += (double)samples->value[i];
    }
    double used_ns = process_cpu_estimate_ns(model, model->extent);
    if (used_ns > 0 && sampled_ns > 0 && samples->unit == UNIT_NANOSECONDS) {
        double percent = PERCENT * sampled_ns / used_ns;
        if (percent < GOOD_COVERAGE_PERCENT) {
            model_warn_of(model, TOPIC_OF(EVENT_CPU),
                          "In the whole input, the CPU samples cover %s of the process's CPU time.",
                          quantity_format(percent, UNIT_PERCENT).text);
        }
    }
}

void merge_choose_origins(struct merge *merge)
{
    struct model *model = merge->model;
    bool is_used[ORIGIN_COUNT] = {false};

    clear_repeats(merge, is_used);
    for (int origin = 0; origin < ORIGIN_COUNT; origin++) {
        if (is_used[origin] && ORIGINS[origin].warning) {
            model_warn_of(model, TOPIC_OF(ORIGINS[origin].kind), "%s", ORIGINS[origin].warning);
        }
    }
    if (is_used[ORIGIN_EXECUTION_SAMPLES] && merge->assumed_interval) {
        model_warn_of(model, TOPIC_OF(EVENT_CPU) | TOPIC_OF(EVENT_WALL),
                      "The recording does not give its sampling period; 20 ms is assumed.");
    }
    if (is_used[ORIGIN_ALLOCATION_SAMPLES] && merge->excess_first_bytes > 0) {
        model_warn_of(model, TOPIC_OF(EVENT_ALLOC),
                      "A thread's first allocation sample can include bytes from before the "
                      "recording, so those samples were cut to the mean, by %s in all.",
                      quantity_format(merge->excess_first_bytes, UNIT_BYTES).text);
    }
    if (is_used[ORIGIN_THREAD_EVENTS]) {
        model_offer_number(model, FACT_PINS_LABELLED, 1);
        merge_warn_of_throttles(merge);
    }
    warn_of_coverage(model);
}
