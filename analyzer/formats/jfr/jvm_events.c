/* The events that describe the JVM, its threads and its load. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/jfr/handlers.h"
#include "analyzer/formats/jfr/merge.h"
#include "profile/format.h"

#define MAX_CPU_COUNT 65536
#define MAX_START_UP_NS (15 * NS_PER_SECOND)
#define MAX_LOAD_PERIOD_NS (120 * NS_PER_SECOND)

static void offer_word(struct model *model, const char *key, const char *text, const char *ends)
{
    uint32_t word = model_string_sized(model, text, strcspn(text, ends));

    model_offer_fact(model, key, model_text(model, word));
}

static void handle_jvm_information(struct merge *merge, struct jfr_value event)
{
    struct model *model = merge->model;
    const char *version = event_text(merge, event, "jvmVersion");
    const char *bracket = strstr(version, "JRE (");
    int64_t start_ns = model_clamp(jfr_value_time_ns(event, "jvmStartTime", 0));

    model_offer_fact(model, FACT_JVM_NAME, event_text(merge, event, "jvmName"));
    offer_word(model, FACT_JVM_VERSION, bracket ? bracket + strlen("JRE (") : version, ")");
    offer_word(model, FACT_JVM_MAIN, event_text(merge, event, "javaArguments"), " ");
    model_offer_number(model, FACT_PID, jfr_value_integer(event, "pid", 0));
    model_offer_number(model, FACT_JVM_START, start_ns);
    /* The JVM counts exceptions from when JFR starts, but the first reading comes a period later.
     */
    if (merge->writer == WRITER_JDK && merge->span.start_ns - start_ns < MAX_START_UP_NS &&
        merge->span.start_ns == model->process_spans.items[merge->process].start_ns) {
        counters_add(&merge->counters, model, COUNTER_THROWABLES, merge->span.start_ns, 0);
    }
}

static void handle_cpu_information(struct merge *merge, struct jfr_value event)
{
    int64_t count = jfr_value_integer(event, "hwThreads", 0);

    if (count <= 0 || count > MAX_CPU_COUNT) {
        return;
    }
    model_offer_number(merge->model, FACT_CPU_COUNT, count);
    merge->last_cpu_count = count;
    while (merge->cpu_counts.count <= merge->process) {
        if (!ARRAY_APPEND(&merge->cpu_counts, 0)) {
            merge->model->failed = true;
            return;
        }
    }
    merge->cpu_counts.items[merge->process] = count;
}

static void handle_cpu_load(struct merge *merge, struct jfr_value event)
{
    const double max_share = 2; /* rounding can take a full load past 1 */
    struct cpu_load load = {
        .time_ns = jfr_value_time_ns(event, "startTime", 0),
        .process = merge->process,
        .share = jfr_value_real(event, "jvmUser", 0) + jfr_value_real(event, "jvmSystem", 0),
    };

    if (load.share >= 0 && load.share <= max_share) {
        merge->model->failed |= !ARRAY_APPEND(&merge->cpu_loads, load);
    }
}

static void add_level(struct merge *merge, struct jfr_value event, const char *name, int64_t value)
{
    struct gauge gauge = {.time_ns = jfr_value_time_ns(event, "startTime", 0), .value = value};

    model_add_gauge(merge->model, name, gauge);
}

static void handle_thread_statistics(struct merge *merge, struct jfr_value event)
{
    add_level(merge, event, GAUGE_THREADS, jfr_value_integer(event, "activeCount", UNKNOWN_AMOUNT));
}

static void add_total(struct merge *merge, struct jfr_value event, enum counter counter,
                      int64_t total)
{
    counters_add(&merge->counters, merge->model, counter, jfr_value_time_ns(event, "startTime", 0),
                 total);
}

static void add_count(struct merge *merge, struct jfr_value event, enum counter counter,
                      const char *field)
{
    add_total(merge, event, counter, jfr_value_integer(event, field, UNKNOWN_AMOUNT));
}

static void handle_compiler_statistics(struct merge *merge, struct jfr_value event)
{
    add_count(merge, event, COUNTER_COMPILATIONS, "compileCount");
    add_total(merge, event, COUNTER_COMPILE_TIME,
              jfr_value_span_ns(event, "totalTimeSpent", UNKNOWN_AMOUNT));
}

static void handle_deoptimization(struct merge *merge, struct jfr_value event)
{
    struct gauge one = {jfr_value_time_ns(event, "startTime", 0), .length_ns = 1, .value = 1};

    /* An event can lie just outside its chunk's time, where no window would count it. */
    one.time_ns = one.time_ns > merge->span.start_ns ? one.time_ns : merge->span.start_ns + 1;
    one.time_ns = one.time_ns < merge->span.end_ns ? one.time_ns : merge->span.end_ns;
    model_add_gauge(merge->model, GAUGE_DEOPTIMIZATIONS, one);
}

static void handle_exception_statistics(struct merge *merge, struct jfr_value event)
{
    add_count(merge, event, COUNTER_THROWABLES, "throwables");
}

static void handle_container_throttling(struct merge *merge, struct jfr_value event)
{
    add_count(merge, event, COUNTER_PERIODS, "cpuElapsedSlices");
    add_count(merge, event, COUNTER_THROTTLED_PERIODS, "cpuThrottledSlices");
    add_total(merge, event, COUNTER_THROTTLED_TIME,
              jfr_value_span_ns(event, "cpuThrottledTime", UNKNOWN_AMOUNT));
}

static void handle_class_statistics(struct merge *merge, struct jfr_value event)
{
    add_count(merge, event, COUNTER_LOADED_CLASSES, "loadedClassCount");
    add_level(merge, event, GAUGE_CLASSES,
              model_clamp(jfr_value_integer(event, "loadedClassCount", 0)) -
                  model_clamp(jfr_value_integer(event, "unloadedClassCount", 0)));
}

static void handle_heap_usage(struct merge *merge, struct jfr_value event)
{
    add_level(merge, event, GAUGE_HEAP_USED, jfr_value_integer(event, "used", UNKNOWN_AMOUNT));
    add_level(merge, event, GAUGE_HEAP_COMMITTED,
              jfr_value_integer(event, "committed", UNKNOWN_AMOUNT));
}

static void handle_thread_life(struct merge *merge, struct jfr_value event)
{
    uint32_t thread = merge_thread(merge, jfr_value_member(event, "thread"));
    struct thread_notes *notes = thread ? merge_thread_notes(merge, thread) : NULL;

    if (notes) {
        bool is_start = strcmp(event.type->name, "jdk.ThreadStart") == 0;
        *(is_start ? &notes->start_ns : &notes->end_ns) =
            model_clamp(jfr_value_time_ns(event, "startTime", 0));
    }
}

static void handle_lost_samples(struct merge *merge, struct jfr_value event)
{
    model_add_loss(
        merge->model,
        (struct loss){jfr_value_time_ns(event, "startTime", 0),
                      model_string(merge->model, "JFR's sample queue was full"),
                      (uint64_t)model_clamp(jfr_value_integer(event, "lostSamples", 0))});
}

static void handle_data_loss(struct merge *merge, struct jfr_value event)
{
    (void)event;
    model_warn(merge->model, "JFR dropped events, as its buffers were full. Totals are too low.");
}

const struct event_handler JVM_HANDLERS[] = {
    {"jdk.JVMInformation", handle_jvm_information},
    {"jdk.CPUInformation", handle_cpu_information},
    {"jdk.CPULoad", handle_cpu_load},
    {"jdk.JavaThreadStatistics", handle_thread_statistics},
    {"jdk.ClassLoadingStatistics", handle_class_statistics},
    {"jdk.CompilerStatistics", handle_compiler_statistics},
    {"jdk.Deoptimization", handle_deoptimization},
    {"jdk.ExceptionStatistics", handle_exception_statistics},
    {"jdk.ContainerCPUThrottling", handle_container_throttling},
    {"jdk.GCHeapMemoryUsage", handle_heap_usage},
    {"jdk.ThreadStart", handle_thread_life},
    {"jdk.ThreadEnd", handle_thread_life},
    {"jdk.CPUTimeSamplesLost", handle_lost_samples},
    {"jdk.DataLoss", handle_data_loss},
    {0},
};

static int compare_loads(const void *left_item, const void *right_item)
{
    const struct cpu_load *left = left_item;
    const struct cpu_load *right = right_item;

    return left->process != right->process ? COMPARE(left->process, right->process)
                                           : COMPARE(left->time_ns, right->time_ns);
}

/* Some chunks, as in Datadog's files, have loads but no count. They take the last one read. */
static int64_t cpu_count_of(const struct merge *merge, uint32_t process)
{
    bool is_known = process < merge->cpu_counts.count && merge->cpu_counts.items[process] > 0;

    return is_known ? merge->cpu_counts.items[process] : merge->last_cpu_count;
}

/* A load is the share of its machine's CPUs that the JVM used since the load before it. */
static void add_cpu_gauges(struct merge *merge)
{
    struct cpu_load *loads = merge->cpu_loads.items;

    array_sort(loads, merge->cpu_loads.count, sizeof(*loads), compare_loads);
    for (size_t i = 1; i < merge->cpu_loads.count; i++) {
        int64_t cpu_count = cpu_count_of(merge, loads[i].process);
        int64_t length_ns = loads[i].time_ns - loads[i - 1].time_ns;
        if (cpu_count > 0 && loads[i].process == loads[i - 1].process &&
            length_ns < MAX_LOAD_PERIOD_NS) {
            double used_ns = loads[i].share * (double)(cpu_count * length_ns);
            merge->model->process = loads[i].process;
            model_add_gauge(merge->model, GAUGE_PROCESS_CPU,
                            (struct gauge){loads[i].time_ns, length_ns, .value = (int64_t)used_ns});
        }
    }
}

void merge_finish_jvm(struct merge *merge)
{
    add_cpu_gauges(merge);
    for (size_t i = 1; i < merge->threads.count; i++) {
        const struct thread_notes *notes = &merge->threads.items[i];
        struct thread *thread = &merge->model->threads.items[i];
        thread->start_ns = notes->start_ns ? notes->start_ns : thread->start_ns;
        thread->end_ns = notes->end_ns ? notes->end_ns : thread->end_ns;
    }
}
