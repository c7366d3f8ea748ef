/* The events that say how a recording was made, and so what its samples weigh. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/jfr/handlers.h"
#include "analyzer/formats/jfr/sample_types.h"

#define DECIMAL 10
/* The JDK splits a throttle of at least this rate into several windows a second. */
#define MIN_SPLIT_PER_SECOND 10
#define WINDOWS_PER_SECOND 5

static bool equals(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

/* The JDK writes "20 ms". Any other word, such as "everyChunk", gives 0. */
static int64_t period_ns(const char *text)
{
    double ns;

    return quantity_parse(text, UNIT_NANOSECONDS, &ns) && ns < (double)JFR_MAX_SPAN_NS ? (int64_t)ns
                                                                                       : 0;
}

/* async-profiler goes by the first letter of the unit, and takes a bare number as nanoseconds. */
static int64_t profiler_time_ns(const char *text)
{
    char *unit;
    int64_t number = model_clamp(strtoll(text, &unit, 0));

    switch (tolower((unsigned char)*unit)) {
    case 'u':
        return saturated_product(number, NS_PER_MICROSECOND);
    case 'm':
        return saturated_product(number, NS_PER_MILLISECOND);
    case 's':
        return saturated_product(number, NS_PER_SECOND);
    default:
        return number;
    }
}

/* async-profiler can also sample on a hardware counter, or on calls of a method. */
static void set_main_event(struct merge *merge, const char *name)
{
    struct settings *settings = merge->settings;
    bool is_time = name[0] == '\0' || equals(name, "cpu") || equals(name, "wall") ||
                   equals(name, "itimer") || equals(name, "ctimer") || equals(name, "cpu-clock");

    settings->is_wall = equals(name, "wall");
    settings->is_counter = !is_time;
    model_set_unit(merge->model, EVENT_CPU, is_time ? UNIT_NANOSECONDS : UNIT_COUNT);
    if (!is_time) {
        merge->model->events[EVENT_CPU].title = name;
    }
}

static void note_trace_threshold(struct merge *merge, int64_t threshold_ns)
{
    if (threshold_ns > merge->calls.threshold_ns) {
        merge->calls.threshold_ns = threshold_ns;
    }
}

static void set_profiler_option(struct merge *merge, const char *name, const char *value)
{
    struct settings *settings = merge->settings;
    int64_t number = model_clamp(strtoll(value, NULL, DECIMAL));

    if (equals(name, "version")) {
        *settings = (struct settings){0};
    } else if (equals(name, "event")) {
        set_main_event(merge, value);
    } else if (equals(name, "interval")) {
        settings->sample_interval = number;
    } else if (equals(name, "wall")) {
        settings->has_wall = true;
        settings->wall_interval_ns = number;
    } else if (equals(name, "alloc")) {
        settings->alloc_interval_bytes = number;
    } else if (equals(name, "nativemem")) {
        settings->malloc_interval_bytes = number;
    } else if (equals(name, "trace") && strchr(value, ':')) { /* CLASS.METHOD:THRESHOLD */
        note_trace_threshold(merge, profiler_time_ns(strrchr(value, ':') + 1));
    }
}

/* The JDK writes "100/s". Any other word, such as "off", gives no limit. */
static struct throttle throttle_of(struct model *model, const char *text)
{
    char *unit;
    int64_t events = strtoll(text, &unit, DECIMAL);
    char one_unit[sizeof("1 ms")];

    unit += strspn(unit, " /");
    int length = snprintf(one_unit, sizeof(one_unit), "1 %s", unit);
    int64_t window_ns = length < (int)sizeof(one_unit) ? period_ns(one_unit) : 0;
    if (events <= 0 || events > INT32_MAX || window_ns == 0) {
        return (struct throttle){0};
    }
    int64_t per_second = events * NS_PER_SECOND / window_ns;
    if (per_second >= MIN_SPLIT_PER_SECOND) {
        events = per_second / WINDOWS_PER_SECOND;
        window_ns = NS_PER_SECOND / WINDOWS_PER_SECOND;
    }
    return (struct throttle){events, window_ns, model_string(model, text)};
}

static void handle_setting(struct merge *merge, struct jfr_value event)
{
    const struct jfr_type *type = jfr_metadata_type_of_id(
        &event.chunk->metadata, (uint64_t)jfr_value_integer(event, "id", 0));
    bool is_for_samples = type && equals(type->name, "jdk.ExecutionSample");
    bool is_for_traces = type && equals(type->name, "jdk.MethodTrace");
    const struct sample_type *sample_type = type ? sample_type_named(type->name) : NULL;

    if (sample_type && equals(event_text(merge, event, "name"), "throttle")) {
        merge->settings->throttles[sample_type - SAMPLE_TYPES] =
            throttle_of(merge->model, event_text(merge, event, "value"));
    }
    if (merge->writer == WRITER_JDK && !is_for_samples && !is_for_traces) {
        return;
    }
    const char *name = event_text(merge, event, "name");
    const char *value = event_text(merge, event, "value");
    if (merge->writer != WRITER_JDK) {
        set_profiler_option(merge, name, value);
    } else if (is_for_traces) {
        note_trace_threshold(merge, equals(name, "threshold") ? period_ns(value) : 0);
    } else if (equals(name, "period") && period_ns(value) > 0) {
        merge->settings->sample_interval = period_ns(value);
    }
}

/* It can be in the JDK's chunk or in Datadog's own. */
static void handle_datadog_configuration(struct merge *merge, struct jfr_value event)
{
    struct settings *settings = &merge->settings_of[WRITER_DATADOG];

    settings->sample_interval = jfr_value_span_ns(event, "cpuInterval", 0);
    settings->wall_interval_ns = jfr_value_span_ns(event, "wallInterval", 0);
}

const struct event_handler SETTINGS_HANDLERS[] = {
    {"jdk.ActiveSetting", handle_setting},
    {"datadog.DatadogProfilerConfig", handle_datadog_configuration},
    {0},
};
