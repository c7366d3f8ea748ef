/*
 * Other tools count execution samples and add up sizes and durations, so a sample is written as the
 * events that make those sums come out right. What they cannot carry goes into a weight event.
 */
#include <math.h>
#include <string.h>

#include "analyzer/engine/model/builder.h"
#include "analyzer/engine/select/cursor.h"
#include "analyzer/formats/jfr/export.h"
#include "profile/format.h"
#include "profile/lock_classes.h"

#define DEFAULT_INTERVAL_NS (10 * NS_PER_MILLISECOND)

/* One sample of ours can stand for several periods. An input without times has only such sums. */
#define MAX_ADDED_EXECUTION_SAMPLES 50000000.0

struct item {
    int64_t ticks;
    int64_t thread;
    int64_t stack;
    int64_t class_key;
    int64_t value;
    int64_t count;
    int64_t interval_ns;
    uint32_t age_ms;
    uint32_t request;
    const struct context *context;
};

static void add_weight(struct jfr_output *output, const struct item *item, int64_t value)
{
    jfr_writer_event(output->writer, JFR_WEIGHT);
    JFR_WRITE(output->writer, item->ticks, value, item->count, item->request);
}

static int64_t periods_in(const struct item *item)
{
    int64_t periods = (item->value + item->interval_ns / 2) / item->interval_ns;

    return periods > 0 ? periods : 1;
}

static void add_cpu(struct jfr_output *output, const struct item *item)
{
    int64_t state = export_text(output, JFR_THREAD_STATE, "STATE_RUNNABLE");
    int64_t periods = periods_in(item);
    int64_t value = item->value - (periods - 1) * item->interval_ns;

    for (; periods > 0; periods--, value = item->interval_ns) {
        if (value != item->interval_ns || item->request) {
            add_weight(output, item, value);
        }
        jfr_writer_event(output->writer, JFR_EXECUTION_SAMPLE);
        JFR_WRITE(output->writer, item->ticks, item->thread, item->stack, state);
    }
}

static void add_wall(struct jfr_output *output, const struct item *item)
{
    static const char *const states[STATE_COUNT] = {
        [STATE_UNKNOWN] = "STATE_UNKNOWN",
        [STATE_RUNNING] = "STATE_RUNNABLE",
        [STATE_BLOCKED] = "STATE_BLOCKED_ON_MONITOR_ENTER",
        [STATE_WAITING] = "STATE_IN_OBJECT_WAIT",
        [STATE_PARKED] = "STATE_PARKED",
        [STATE_SLEEPING] = "STATE_SLEEPING",
        [STATE_IO] = "STATE_IO",
    };
    int64_t state = export_text(output, JFR_THREAD_STATE, states[context_state(item->context)]);
    int64_t periods = periods_in(item) < INT32_MAX ? periods_in(item) : INT32_MAX;
    int64_t first_to_last_ns = (periods - 1) * item->interval_ns;

    if (periods * item->interval_ns != item->value || item->request) {
        add_weight(output, item, item->value);
    }
    jfr_writer_event(output->writer, JFR_WALL_CLOCK_SAMPLE);
    JFR_WRITE(output->writer, item->ticks - first_to_last_ns, item->thread, item->stack, state,
              periods, first_to_last_ns);
}

static void start_object(struct jfr_output *output, const struct item *item, enum jfr_jdk_type type)
{
    jfr_writer_event(output->writer, type);
    JFR_WRITE(output->writer, item->ticks, item->thread, item->stack, item->class_key);
}

static void add_allocation(struct jfr_output *output, const struct item *item)
{
    enum tlab tlab = context_tlab(item->context);
    int64_t size = item->count > 0 ? item->value / item->count : item->value;
    int64_t implied_count = tlab == TLAB_OUTSIDE;

    if (tlab == TLAB_INSIDE && size > 0 && item->value % size == 0) {
        implied_count = item->value / size;
    }
    if (item->count != implied_count || (tlab == TLAB_INSIDE && implied_count == 0) ||
        item->request) {
        add_weight(output, item, item->value);
    }
    if (tlab == TLAB_INSIDE) {
        start_object(output, item, JFR_ALLOCATION_IN_NEW_TLAB);
        JFR_WRITE(output->writer, size, item->value);
    } else {
        start_object(output, item,
                     tlab == TLAB_OUTSIDE ? JFR_ALLOCATION_OUTSIDE_TLAB : JFR_ALLOCATION_SAMPLE);
        JFR_WRITE(output->writer, item->value);
    }
}

static void add_live(struct jfr_output *output, const struct item *item)
{
    add_weight(output, item, item->value);
    start_object(output, item, JFR_LIVE_OBJECT);
    JFR_WRITE(output->writer, item->value, item->ticks - item->age_ms * NS_PER_MILLISECOND);
}

static void add_malloc(struct jfr_output *output, const struct item *item)
{
    if (item->count != 1 || item->request) {
        add_weight(output, item, item->value);
    }
    jfr_writer_event(output->writer, JFR_MALLOC);
    JFR_WRITE(output->writer, item->ticks, item->thread, item->stack, 0 /* no address */,
              item->value);
}

static void add_native_in_use(struct jfr_output *output, const struct item *item)
{
    add_weight(output, item, item->value);
    jfr_writer_event(output->writer, JFR_NATIVE_IN_USE);
    JFR_WRITE(output->writer, item->ticks, item->thread, item->stack, item->value,
              item->ticks - item->age_ms * NS_PER_MILLISECOND);
}

static void add_lock(struct jfr_output *output, const struct item *item)
{
    const char *class_name = model_text(output->model, context_label(item->context, KEY_CLASS));
    bool is_park = is_lock_class(class_name);

    if (item->count != 1 || item->request) {
        add_weight(output, item, item->value);
    }
    jfr_writer_event(output->writer, is_park ? JFR_THREAD_PARK : JFR_MONITOR_ENTER);
    JFR_WRITE(output->writer, item->ticks - item->value, item->value, item->thread, item->stack,
              item->class_key);
    if (is_park) {
        JFR_WRITE(output->writer, INT64_MIN /* no timeout */, INT64_MIN /* no deadline */, 0);
    } else {
        JFR_WRITE(output->writer, 0 /* the owner is unknown */, 0);
    }
}

static void add_setting(struct jfr_output *output, const char *name, int64_t ns, const char *unit)
{
    char value[sizeof("-9223372036854775808 ns")];

    snprintf(value, sizeof(value), "%lld%s", (long long)ns, unit);
    jfr_writer_event(output->writer, JFR_ACTIVE_SETTING);
    JFR_WRITE(output->writer, 0, (int64_t)jfr_writer_type_id(JFR_EXECUTION_SAMPLE));
    jfr_writer_string(output->writer, name);
    jfr_writer_string(output->writer, value);
}

/* The sampling interval to write: the recording's, or a longer one if that would make the file far
 * larger than the input. */
static int64_t choose_interval(const struct view *view, const char *fact)
{
    int64_t interval_ns = model_clamp(model_fact_number(view->model, fact));
    struct sample sample;
    double total = 0;

    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        total += sample.value;
    }
    double shortest_ns =
        fmin(ceil(total / MAX_ADDED_EXECUTION_SAMPLES), (double)INT32_MAX * INT32_MAX / 2);
    if (interval_ns == 0 || interval_ns > MODEL_TIME_LIMIT / 2) {
        interval_ns = DEFAULT_INTERVAL_NS;
    }
    return shortest_ns > (double)interval_ns ? (int64_t)shortest_ns : interval_ns;
}

/* "period" is the JDK's name for the setting, and the others are async-profiler's. */
static int64_t add_settings(struct jfr_output *output, const struct view *view)
{
    int64_t interval_ns = 0;

    if (view->metric == METRIC_CPU) {
        interval_ns = choose_interval(view, FACT_CPU_INTERVAL);
        add_setting(output, "period", interval_ns, " ns");
        add_setting(output, "interval", interval_ns, "");
    } else if (view->metric == METRIC_WALL) {
        interval_ns = choose_interval(view, FACT_WALL_INTERVAL);
        add_setting(output, "wall", interval_ns, "");
    }
    return interval_ns;
}

static void (*const writers[EVENT_KIND_COUNT])(struct jfr_output *, const struct item *) = {
    [EVENT_CPU] = add_cpu,
    [EVENT_WALL] = add_wall,
    [EVENT_ALLOC] = add_allocation,
    [EVENT_LIVE] = add_live,
    [EVENT_LOCK] = add_lock,
    [EVENT_NATIVE] = add_native_in_use,
    [EVENT_NATIVE_ALLOC] = add_malloc,
};

bool export_has_event_for(enum event_kind kind)
{
    return writers[kind] != NULL;
}

void export_samples(struct jfr_output *output, const struct view *view)
{
    enum event_kind kind = metric_kind(view->metric);
    const struct events *events = &view->model->events[kind];
    struct item item = {.interval_ns = events->length > 0 ? add_settings(output, view) : 0};
    bool counts_samples = events->unit == UNIT_COUNT && item.interval_ns > 0;
    struct sample sample;

    if (!writers[kind] || (events->unit == UNIT_COUNT && !counts_samples)) {
        return; /* JFR has no event for this kind, or for objects of unknown size */
    }
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        double value = sample.value * (counts_samples ? (double)item.interval_ns : 1);
        int64_t time_ns =
            sample.time_ns < view->window.end_ns ? sample.time_ns : view->window.end_ns;
        item.ticks = export_ticks(output, time_ns);
        item.thread = export_thread(output, sample.context->thread);
        item.stack = export_stack(output, sample.stack);
        item.class_key = export_class(output, context_label(sample.context, KEY_CLASS));
        item.value = llround(fmin(value, (double)MODEL_TIME_LIMIT / 2));
        item.count = events->count[sample.index];
        item.age_ms = events->age_ms ? events->age_ms[sample.index] : 0;
        item.request = events->request ? events->request[sample.index] : 0;
        item.context = sample.context;
        writers[kind](output, &item);
    }
}
