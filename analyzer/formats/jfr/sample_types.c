/* What each kind of sample weighs, to each of the writers. */
#include "analyzer/formats/jfr/sample_types.h"

#include "jfr/jdk_types.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

#define ASYNC_PROFILER_ALLOC_INTERVAL 524287

#define CPU (1U << EVENT_CPU)
#define WALL (1U << EVENT_WALL)
#define ALLOC (1U << EVENT_ALLOC)
#define LIVE (1U << EVENT_LIVE)
#define LOCK (1U << EVENT_LOCK)
#define EXCEPTION (1U << EVENT_EXCEPTION)
#define NATIVE (1U << EVENT_NATIVE)
#define NATIVE_ALLOC (1U << EVENT_NATIVE_ALLOC)

static int64_t rounded(double value)
{
    const double half = 0.5;

    return value > 0 && value < (double)MODEL_TIME_LIMIT ? (int64_t)(value + half) : 0;
}

static int64_t product(int64_t left, int64_t right)
{
    int64_t result;

    return __builtin_mul_overflow(left, right, &result) ? 0 : model_clamp(result);
}

static int64_t or_else(int64_t value, int64_t fallback)
{
    return value > 0 ? value : fallback;
}

static void emit_time(struct conversion *conversion, enum origin origin, int64_t end_ns,
                      int64_t length_ns, int64_t samples)
{
    struct event event = {.time_ns = end_ns, .value = length_ns, .samples = (uint32_t)samples};
    struct event_labels given = {0};

    if (origin_kind(origin) == EVENT_WALL) {
        given.state = state_string(conversion->type->state ? conversion->type->state
                                                           : conversion->labels->state);
    }
    conversion_emit(conversion, origin, event, given);
}

static void convert_jdk_execution(struct conversion *conversion)
{
    struct merge *merge = conversion->merge;
    int64_t interval_ns = settings_cpu_interval(merge->settings, WRITER_JDK);
    int64_t time_ns = conversion->sample->time_ns;

    merge->assumed_interval |= merge->settings->sample_interval == 0;
    emit_time(conversion, ORIGIN_EXECUTION_SAMPLES, time_ns, interval_ns, 1);
    emit_time(conversion, ORIGIN_THREAD_EVENTS, time_ns, interval_ns, 1);
}

/* Unless it batches them, async-profiler tells its wall samples from CPU's only by their state. */
static void convert_execution(struct conversion *conversion)
{
    const struct settings *settings = conversion->merge->settings;
    int64_t time_ns = conversion->sample->time_ns;

    if (conversion->merge->writer == WRITER_JDK) {
        convert_jdk_execution(conversion);
    } else if (conversion->merge->writer == WRITER_ASYNC_PROFILER &&
               (settings->is_wall ||
                (settings->has_wall && !conversion->labels->has_default_state))) {
        emit_time(conversion, ORIGIN_PROFILER_WALL, time_ns, settings_wall_interval_ns(settings),
                  1);
    } else {
        emit_time(conversion, ORIGIN_PROFILER_CPU, time_ns,
                  settings_cpu_interval(settings, conversion->merge->writer), 1);
    }
}

static void convert_cpu_time(struct conversion *conversion)
{
    const struct raw_sample *sample = conversion->sample;

    emit_time(conversion, ORIGIN_CPU_TIME_SAMPLES, sample->time_ns, sample->amount, 1);
}

static void convert_datadog_cpu(struct conversion *conversion)
{
    const struct raw_sample *sample = conversion->sample;
    int64_t interval_ns = settings_cpu_interval(conversion->merge->settings, WRITER_DATADOG);

    emit_time(conversion, ORIGIN_PROFILER_CPU, sample->time_ns,
              product(or_else(sample->amount, 1), interval_ns), 1);
}

static void convert_datadog_wall(struct conversion *conversion)
{
    const struct raw_sample *sample = conversion->sample;
    int64_t interval_ns = settings_wall_interval_ns(conversion->merge->settings);

    emit_time(conversion, ORIGIN_DATADOG_WALL, sample->time_ns,
              product(or_else(sample->amount, 1), interval_ns), 1);
}

/* A batch of an idle thread's samples has the time of the first, and may say when the last was. */
static void convert_wall_batch(struct conversion *conversion)
{
    const struct raw_sample *sample = conversion->sample;
    int64_t interval_ns = settings_wall_interval_ns(conversion->merge->settings);
    int64_t count = or_else((int32_t)sample->amount, 1);
    bool is_one_sample = conversion->merge->writer == WRITER_JVMPROF;
    int64_t to_last_ns = or_else(sample->extra, product(count - 1, interval_ns));

    emit_time(conversion, ORIGIN_PROFILER_WALL, model_clamp(sample->time_ns) + to_last_ns,
              product(count, interval_ns), is_one_sample ? 1 : count);
}

static void convert_wait(struct conversion *conversion)
{
    const struct raw_sample *sample = conversion->sample;

    if (conversion->merge->writer == WRITER_JDK) {
        emit_time(conversion, ORIGIN_THREAD_EVENTS, sample->time_ns + sample->amount,
                  unpinned_ns(conversion), 1);
    }
}

static void convert_pin(struct conversion *conversion)
{
    const struct raw_sample *sample = conversion->sample;

    emit_time(conversion, ORIGIN_THREAD_EVENTS, sample->time_ns + sample->amount, sample->amount,
              1);
}

static void convert_monitor(struct conversion *conversion)
{
    static const enum origin origins[WRITER_COUNT] = {
        [WRITER_JDK] = ORIGIN_JDK_LOCKS,
        [WRITER_ASYNC_PROFILER] = ORIGIN_ASYNC_PROFILER_LOCKS,
        [WRITER_DATADOG] = ORIGIN_ASYNC_PROFILER_LOCKS,
        [WRITER_JVMPROF] = ORIGIN_ESTIMATED_LOCKS,
    };
    const struct raw_sample *sample = conversion->sample;
    struct event event = {sample->time_ns + sample->amount, sample->amount, .count = 1};

    conversion_emit(conversion, origins[conversion->merge->writer], event,
                    (struct event_labels){.class_name = conversion->labels->class_name});
    convert_wait(conversion);
}

static void convert_monitor_enter(struct conversion *conversion)
{
    convert_monitor(conversion);
    note_previous_owner(conversion);
}

/* The JDK records every park, also an idle pool's. The others record only those for a lock. */
static void convert_park(struct conversion *conversion)
{
    if (conversion->merge->writer != WRITER_JDK || conversion->labels->is_lock_class) {
        convert_monitor(conversion);
    } else {
        convert_wait(conversion);
    }
}

/* Keeps the object's age in `extra`. */
static void complete_age(struct jfr_value event, struct raw_sample *sample)
{
    int64_t allocated_ns = jfr_value_time_ns(event, "allocationTime", sample->time_ns);

    sample->extra = model_clamp(sample->time_ns) - model_clamp(allocated_ns);
}

static void emit_memory(struct conversion *conversion, enum origin origin, int64_t bytes,
                        int64_t object_size, enum tlab tlab)
{
    const struct raw_sample *sample = conversion->sample;
    struct event event = {.time_ns = sample->time_ns, .value = bytes};
    struct event_labels given = {.class_name = conversion->labels->class_name,
                                 .tlab = tlab_string(tlab)};

    if (object_size > 0) {
        event.count = or_else(rounded((double)bytes / (double)object_size), 1);
    }
    if (origin_kind(origin) == EVENT_LIVE) {
        bool has_age = conversion->type->complete == complete_age;
        int64_t age_ms = has_age ? model_clamp(sample->extra) / NS_PER_MILLISECOND : 0;
        event.time_ns = conversion->merge->span.end_ns;
        event.age_ms = age_ms < UINT32_MAX ? (uint32_t)age_ms : UINT32_MAX;
    }
    if (conversion->merge->writer == WRITER_JVMPROF) {
        origin = origin_kind(origin) == EVENT_LIVE ? ORIGIN_ESTIMATED_LIVE : ORIGIN_ESTIMATED_ALLOC;
    }
    conversion_emit(conversion, origin, event, given);
}

/*
 * The object that needed a new TLAB stands for all of that TLAB. Since version 3, async-profiler
 * writes the JVM's heap samples as this event, and they do not say where the object went.
 */
static void convert_new_tlab(struct conversion *conversion)
{
    const struct raw_sample *sample = conversion->sample;
    bool is_profiler = conversion->merge->writer == WRITER_ASYNC_PROFILER;

    emit_memory(conversion, is_profiler ? ORIGIN_ASYNC_PROFILER_ALLOC : ORIGIN_TLAB_EVENTS,
                or_else(sample->extra, sample->amount), sample->amount,
                is_profiler && !conversion->has_outside_tlab ? TLAB_UNKNOWN : TLAB_INSIDE);
}

static void convert_outside_tlab(struct conversion *conversion)
{
    enum origin origin =
        conversion->has_inside_tlab ? ORIGIN_TLAB_EVENTS : ORIGIN_OUTSIDE_TLAB_ONLY;
    int64_t size = conversion->sample->amount;

    if (conversion->merge->writer == WRITER_ASYNC_PROFILER) {
        origin = ORIGIN_ASYNC_PROFILER_ALLOC;
    }
    emit_memory(conversion, origin, size, size, TLAB_OUTSIDE);
}

static void convert_allocation_sample(struct conversion *conversion)
{
    emit_memory(conversion, ORIGIN_ALLOCATION_SAMPLES, conversion->sample->amount, 0, TLAB_UNKNOWN);
}

/* Datadog's weight is a float: how many objects of that size the sample stands for. */
static void complete_datadog_object(struct jfr_value event, struct raw_sample *sample)
{
    sample->extra = rounded((double)sample->amount * jfr_value_real(event, "weight", 1));
}

static void convert_datadog_object(struct conversion *conversion)
{
    enum origin origin =
        conversion->type->kinds == LIVE ? ORIGIN_ESTIMATED_LIVE : ORIGIN_ESTIMATED_ALLOC;

    emit_memory(conversion, origin, conversion->sample->extra, conversion->sample->amount,
                TLAB_UNKNOWN);
}

/* An object is sampled with a chance of 1 - exp(-size / interval). */
static void convert_live_object(struct conversion *conversion)
{
    int64_t size = or_else(conversion->sample->amount, 1);
    int64_t interval =
        or_else(conversion->merge->settings->alloc_interval_bytes, ASYNC_PROFILER_ALLOC_INTERVAL);
    double chance = -expm1(-(double)size / (double)interval);

    emit_memory(conversion, ORIGIN_ASYNC_PROFILER_LIVE, rounded((double)size / chance), size,
                TLAB_UNKNOWN);
}

/* Before JDK 21 the event has no size, so each object counts as 1. */
static void convert_old_object(struct conversion *conversion)
{
    struct events *live = &conversion->merge->model->events[EVENT_LIVE];
    int64_t size = or_else(conversion->sample->amount, 1);

    if (conversion->sample->amount <= 0 && live->length == 0) {
        model_set_unit(conversion->merge->model, EVENT_LIVE, UNIT_COUNT);
        live->title = "Sampled old objects";
    }
    size = live->unit == UNIT_COUNT ? 1 : size;
    emit_memory(conversion, ORIGIN_OLD_OBJECTS, size, size, TLAB_UNKNOWN);
}

static const struct text_label HOST = {FORMAT_LABEL_HOST, {"host", "address"}, ""};
static const struct text_label PATH = {FORMAT_LABEL_PATH, {"path"}, ""};
static const struct text_label PINNED = {FORMAT_LABEL_PINNED, {"pinnedReason"}, "true"};

#define DURATION .amount = {"duration", true}

const struct sample_type SAMPLE_TYPES[] = {
    {"jdk.ExecutionSample", CPU | WALL, convert_execution, .label = "state", .repeats_often = true},
    {"jdk.CPUTimeSample", CPU, convert_cpu_time, .amount = {"samplingPeriod", true},
     .repeats_often = true},
    {"datadog.ExecutionSample", CPU, convert_datadog_cpu, .amount = {"weight", false},
     .repeats_often = true},
    {"datadog.MethodSample", WALL, convert_datadog_wall, "state", .amount = {"weight", false},
     .repeats_often = true},
    {"profiler.WallClockSample",
     WALL,
     convert_wall_batch,
     "state",
     {"samples", false},
     .extra = {"timeSpan", true},
     .repeats_often = true},
    {"profiler.WallClockSleeping", WALL, convert_wall_batch, .amount = {"samplesCount", false},
     .state = STATE_SLEEPING},
    {"jdk.JavaMonitorEnter", LOCK | WALL, convert_monitor_enter, "monitorClass", DURATION,
     .extra = {"previousOwner", false}, .state = STATE_BLOCKED},
    {"jdk.ThreadPark", LOCK | WALL, convert_park, "parkedClass", DURATION, .state = STATE_PARKED},
    {"jdk.JavaMonitorWait", WALL, convert_wait, DURATION, .state = STATE_WAITING},
    {"jdk.ThreadSleep", WALL, convert_wait, DURATION, .state = STATE_SLEEPING},
    {"jdk.SocketRead", WALL, convert_wait, DURATION, .state = STATE_IO, .text = &HOST},
    {"jdk.SocketWrite", WALL, convert_wait, DURATION, .state = STATE_IO, .text = &HOST},
    {"jdk.FileRead", WALL, convert_wait, DURATION, .state = STATE_IO, .text = &PATH},
    {"jdk.FileWrite", WALL, convert_wait, DURATION, .state = STATE_IO, .text = &PATH},
    {"jdk.FileForce", WALL, convert_wait, DURATION, .state = STATE_IO, .text = &PATH},
    {"jdk.VirtualThreadPinned", WALL, convert_pin, DURATION, .state = STATE_PARKED,
     .text = &PINNED},
    {"jdk.JavaExceptionThrow", EXCEPTION, convert_exception, .label = "thrownClass"},
    {"jdk.JavaErrorThrow", EXCEPTION, convert_error, .label = "thrownClass"},
    {"jdk.ObjectAllocationInNewTLAB",
     ALLOC,
     convert_new_tlab,
     "objectClass",
     {"allocationSize", false},
     .extra = {"tlabSize", false},
     .repeats_often = true},
    {"jdk.ObjectAllocationOutsideTLAB", ALLOC, convert_outside_tlab, "objectClass",
     .amount = {"allocationSize", false}, .repeats_often = true},
    {"jdk.ObjectAllocationSample", ALLOC, convert_allocation_sample, "objectClass",
     .amount = {"weight", false}},
    {"datadog.ObjectSample",
     ALLOC,
     convert_datadog_object,
     "objectClass",
     {"size", false},
     .complete = complete_datadog_object},
    {"datadog.HeapLiveObject",
     LIVE,
     convert_datadog_object,
     "objectClass",
     {"size", false},
     .complete = complete_datadog_object},
    {"profiler.LiveObject",
     LIVE,
     convert_live_object,
     "objectClass",
     {"allocationSize", false},
     .complete = complete_age},
    {"jdk.OldObjectSample",
     LIVE,
     convert_old_object,
     "object",
     {"objectSize", false},
     .complete = complete_age},
    {"profiler.Malloc", NATIVE | NATIVE_ALLOC, convert_malloc, .amount = {"size", false},
     .extra = {"address", false}},
    {"profiler.Free", NATIVE, convert_free, .extra = {"address", false}},
    {JFR_NATIVE_IN_USE_EVENT, NATIVE, convert_native_in_use, .amount = {"size", false},
     .complete = complete_age},
    {0},
};

_Static_assert(COUNT_OF(SAMPLE_TYPES) <= MAX_SAMPLE_TYPES, "decoded_chunk has room for each type");

const struct sample_type *sample_type_named(const char *name)
{
    for (const struct sample_type *type = SAMPLE_TYPES; type->name; type++) {
        if (strcmp(type->name, name) == 0) {
            return type;
        }
    }
    return NULL;
}
