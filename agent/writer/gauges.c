#include "agent/writer/gauges.h"

#include <stdio.h>

#include "agent/core/cgroup.h"
#include "agent/core/handler/clock.h"
#include "agent/footprint/footprint.h"
#include "agent/hotspot/boot_class.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/warm_up.h"
#include "agent/samplers/gc.h"
#include "agent/samplers/handler/own_cost.h"
#include "agent/samplers/safepoints.h"
#include "agent/samplers/signal_cost.h"
#include "agent/samplers/wall.h"
#include "agent/threads/threads.h"
#include "profile/format.h"

#define LOST_PAUSES "GC pause not recorded"
#define MAX_GAUGES (48 + MAX_TRACKED_CATEGORIES)

struct losses {
    Pprof__Loss records[MARKER_COUNT];
    Pprof__Loss *list[MARKER_COUNT];
    size_t count;
};

struct gauge_list {
    struct dictionary *dictionary;
    Pprof__Gauge records[MAX_GAUGES];
    Pprof__Gauge *list[MAX_GAUGES];
    size_t count;
};

static struct cgroup cgroup, memory_cgroup;
static struct cgroup_cpu last_cgroup_cpu;

/* A negative value is unknown, and is left out. */
static void add_gauge(struct gauge_list *gauges, const char *name, int64_t value)
{
    if (value >= 0 && gauges->count < MAX_GAUGES) {
        Pprof__Gauge *gauge = &gauges->records[gauges->count];
        *gauge = (Pprof__Gauge)PPROF__GAUGE__INIT;
        gauge->name = dictionary_string(gauges->dictionary, name);
        gauge->value = value;
        gauges->list[gauges->count++] = gauge;
    }
}

void gauges_start(JNIEnv *env)
{
    footprint_start(env);
    cgroup_find(&memory_cgroup, "memory", "/proc/self");
    cgroup_find(&cgroup, "cpu", "/proc/self");
    last_cgroup_cpu = cgroup_read_cpu(&cgroup);
}

static int64_t rise_of(int64_t before, int64_t now)
{
    return before >= 0 ? now - before : -1;
}

/* A changed quota may be another cgroup's, whose counts cannot be compared. */
static void read_cgroup(struct gauge_list *levels, struct gauge_list *amounts)
{
    struct cgroup_cpu before = last_cgroup_cpu;
    struct cgroup_cpu now = cgroup_read_cpu(&cgroup);
    add_gauge(levels, GAUGE_CGROUP_QUOTA, now.quota_millicores);
    if (now.quota_millicores == before.quota_millicores) {
        add_gauge(amounts, GAUGE_CGROUP_PERIODS, rise_of(before.periods, now.periods));
        add_gauge(amounts, GAUGE_CGROUP_THROTTLED_PERIODS,
                  rise_of(before.throttled_periods, now.throttled_periods));
        add_gauge(amounts, GAUGE_CGROUP_THROTTLED, rise_of(before.throttled_ns, now.throttled_ns));
    }
    last_cgroup_cpu = now;
}

struct meter_reading gauges_read_meters(int64_t time_ns)
{
    return (struct meter_reading){
        .time_ns = time_ns,
        .process_cpu_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID),
        .sampler_ns = (int64_t)core_sum_read(&capture_counters.spent_ns),
        .agent_thread_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) + wall_sampler_cpu_ns(),
    };
}

/* What the kernel and the JVM have done for the samplers since the last call. */
static int64_t take_indirect_cost_ns(void)
{
    int64_t signals = (int64_t)core_sum_take(&own_cost.signals);
    int64_t allocation_ns = (int64_t)core_sum_take(&own_cost.allocation_sampler_ns);
    return allocation_ns + (signals > 0 ? signals * signal_cost_ns() : 0);
}

static int64_t ask_runtime(JNIEnv *env, jclass class, jobject runtime, const char *name)
{
    jmethodID method = (*env)->GetMethodID(env, class, name, "()J");
    jlong value = jvm_failed(env) ? -1 : (*env)->CallLongMethod(env, runtime, method);
    return jvm_failed(env) ? -1 : value;
}

/*
 * freeMemory may need the heap's lock. While one collection follows another, as they do before an
 * OutOfMemoryError, the writer would never get that lock, and nothing more would be written.
 */
static int64_t read_heap_used(JNIEnv *env, jclass class, jobject runtime, int64_t total)
{
    int64_t used = gc_heap_used_while_busy();
    if (used >= 0) {
        return used;
    }
    int64_t free = ask_runtime(env, class, runtime, "freeMemory");
    /* A collection between the calls may have resized the heap. */
    bool is_consistent = free >= 0 && total == ask_runtime(env, class, runtime, "totalMemory");
    return is_consistent ? total - free : -1;
}

/* From Runtime, which is current on every collector; the JVM's counters lag behind. */
static void read_heap(JNIEnv *env, struct gauge_list *levels)
{
    /* FindClass would allocate in the heap, which may be full. */
    static struct boot_class runtime_class = {.name = "java/lang/Runtime"};
    static struct boot_field current = {&runtime_class, "currentRuntime",
                                        .signature = "Ljava/lang/Runtime;"};
    (*env)->PushLocalFrame(env, 2);
    jobject runtime = boot_field_static_object(env, &current);
    jclass class = runtime_class.class;
    if (runtime != NULL) {
        int64_t total = ask_runtime(env, class, runtime, "totalMemory");
        add_gauge(levels, GAUGE_HEAP_COMMITTED, total);
        add_gauge(levels, GAUGE_HEAP_USED, read_heap_used(env, class, runtime, total));
    }
    (*env)->PopLocalFrame(env, NULL);
}

static void read_memory(JNIEnv *env, struct gauge_list *levels)
{
    struct footprint footprint;
    footprint_read(env, &footprint);
    add_gauge(levels, GAUGE_RESIDENT, footprint.resident);
    add_gauge(levels, GAUGE_SWAP, footprint.swap);
    for (int part = 0; part < PART_COUNT; part++) {
        add_gauge(levels, MEMORY_PARTS[part].gauge, footprint.parts[part]);
    }
    add_gauge(levels, GAUGE_MALLOC_FREE_AGE, footprint.malloc_free_age_ns);
    for (int i = 0; i < footprint.tracking.count; i++) {
        char name[sizeof GAUGE_TRACKED_PREFIX + CATEGORY_NAME_SIZE];
        snprintf(name, sizeof name, GAUGE_TRACKED_PREFIX "%s",
                 footprint.tracking.categories[i].name);
        int64_t bytes = footprint.tracking.categories[i].bytes;
        add_gauge(levels, name, bytes > 0 ? bytes : -1);
    }
    struct cgroup_memory memory = cgroup_read_memory(&memory_cgroup);
    add_gauge(levels, GAUGE_CGROUP_MEMORY_LIMIT, memory.limit_bytes);
    add_gauge(levels, GAUGE_CGROUP_MEMORY, memory.used_bytes);
    add_gauge(levels, GAUGE_HOST_AVAILABLE, footprint.host_available);
}

static void add_jvm_work(struct gauge_list *amounts)
{
    struct safepoint_totals unlisted = safepoints_take_unlisted();
    add_gauge(amounts, GAUGE_UNLISTED_SAFEPOINTS, unlisted.count);
    add_gauge(amounts, GAUGE_UNLISTED_SAFEPOINT_TIME, unlisted.stopped_ns);
    struct warm_up_counts counts = warm_up_take();
    add_gauge(amounts, GAUGE_LOADED_CLASSES, counts.loaded_classes);
    add_gauge(amounts, GAUGE_COMPILATIONS, counts.compilations);
    add_gauge(amounts, GAUGE_DEOPTIMIZATIONS, counts.deoptimizations);
}

static void add_loss(struct losses *losses, struct dictionary *dictionary, const char *reason,
                     uint64_t count)
{
    if (count > 0) {
        Pprof__Loss *loss = &losses->records[losses->count];
        *loss = (Pprof__Loss)PPROF__LOSS__INIT;
        loss->reason = dictionary_string(dictionary, reason);
        loss->count = count;
        losses->list[losses->count++] = loss;
    }
}

void gauges_write(struct recording *recording, struct meter_reading *previous,
                  struct meter_reading now, size_t memory_bytes, uint64_t lost_pauses)
{
    struct losses losses = {.count = 0};
    add_loss(&losses, &recording->dictionary, LOST_PAUSES, lost_pauses);
    for (int marker = MARKER_NONE + 1; marker < MARKER_COUNT; marker++) {
        add_loss(&losses, &recording->dictionary, marker_name(marker), recording->losses[marker]);
        recording->losses[marker] = 0;
    }
    struct gauge_list levels = {.dictionary = &recording->dictionary};
    read_heap(recording->env, &levels);
    read_memory(recording->env, &levels);
    add_gauge(&levels, GAUGE_THREADS, threads_java_count());
    add_gauge(&levels, GAUGE_CLASSES, perf_loaded_classes());
    add_gauge(&levels, GAUGE_AGENT_MEMORY, (int64_t)memory_bytes);
    struct gauge_list amounts = {.dictionary = &recording->dictionary};
    read_cgroup(&levels, &amounts);
    add_gauge(&amounts, GAUGE_PROCESS_CPU, now.process_cpu_ns - previous->process_cpu_ns);
    add_gauge(&amounts, GAUGE_AGENT_SAMPLER,
              now.sampler_ns - previous->sampler_ns + take_indirect_cost_ns());
    add_gauge(&amounts, GAUGE_AGENT_THREADS, now.agent_thread_ns - previous->agent_thread_ns);
    add_jvm_work(&amounts);

    Pprof__Gauges gauges = PPROF__GAUGES__INIT;
    gauges.time_ns = now.time_ns - recording->start_ns;
    gauges.length_ns = now.time_ns - previous->time_ns;
    gauges.level = levels.list;
    gauges.n_level = levels.count;
    gauges.amount = amounts.list;
    gauges.n_amount = amounts.count;
    gauges.loss = losses.list;
    gauges.n_loss = losses.count;
    DICTIONARY_ADD(&recording->dictionary, BATCH_REST, gauges, &gauges);
    *previous = now;
}
