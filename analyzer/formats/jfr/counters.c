#include "analyzer/formats/jfr/counters.h"

#include <stdlib.h>

#include "profile/format.h"

static const char *const GAUGES[COUNTER_COUNT] = {
    [COUNTER_LOADED_CLASSES] = GAUGE_LOADED_CLASSES,
    [COUNTER_COMPILATIONS] = GAUGE_COMPILATIONS,
    [COUNTER_COMPILE_TIME] = GAUGE_COMPILE_TIME,
    [COUNTER_PERIODS] = GAUGE_CGROUP_PERIODS,
    [COUNTER_THROTTLED_PERIODS] = GAUGE_CGROUP_THROTTLED_PERIODS,
    [COUNTER_THROTTLED_TIME] = GAUGE_CGROUP_THROTTLED,
};

void counters_add(struct counters *counters, struct model *model, enum counter counter,
                  int64_t time_ns, int64_t total)
{
    struct gauge reading = {model_clamp(time_ns), .value = total, .process = model->process};

    model->failed |= total >= 0 && !ARRAY_APPEND(&counters->readings[counter], reading);
}

static int compare_readings(const void *left_item, const void *right_item)
{
    const struct gauge *left = left_item;
    const struct gauge *right = right_item;

    return left->process != right->process ? COMPARE(left->process, right->process)
                                           : COMPARE(left->time_ns, right->time_ns);
}

/* Two readings with unrecorded time between them, as in two dumps of one JVM, give no amount. */
static void subtract_readings(gauge_series *series, const struct model *model)
{
    struct gauge before = {0};
    size_t kept = 0;

    array_sort(series->items, series->count, sizeof(struct gauge), compare_readings);
    for (size_t i = 0; i < series->count; i++) {
        struct gauge reading = series->items[i];
        int64_t length_ns = reading.time_ns - before.time_ns;
        int64_t covered_ns =
            model_covered_ns(model, (struct span){before.time_ns, reading.time_ns});
        if (i > 0 && reading.process == before.process && length_ns > 0 &&
            length_ns - covered_ns < NS_PER_SECOND && reading.value >= before.value) {
            series->items[kept++] = (struct gauge){reading.time_ns, length_ns,
                                                   reading.value - before.value, reading.process};
        }
        before = reading;
    }
    series->count = kept;
}

void counters_finish(struct counters *counters, struct model *model)
{
    model_join_spans(model);
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        gauge_series *series = &counters->readings[counter];
        subtract_readings(series, model);
        for (size_t i = 0; GAUGES[counter] && i < series->count; i++) {
            model->process = (uint32_t)series->items[i].process;
            model_add_gauge(model, GAUGES[counter], series->items[i]);
        }
    }
}

void counters_release(struct counters *counters)
{
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        free(counters->readings[counter].items);
    }
}
