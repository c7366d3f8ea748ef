/* Allocation samples: through the JVM's sampler, which JDK 11 introduced, or else tlab_misses.c. */
#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/allocator_hook.h"
#include "agent/hotspot/attaching_threads.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/refill_stubs.h"
#include "agent/hotspot/vm_tables.h"
#include "agent/samplers/handler/own_cost.h"
#include "agent/samplers/jdk11_sampler.h"
#include "agent/samplers/own_stack.h"
#include "agent/samplers/running.h"
#include "agent/samplers/sample_points.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/sampler_bias.h"
#include "agent/samplers/strata.h"
#include "agent/samplers/tlab_misses.h"
#include "agent/threads/threads.h"

#define FIRST_JDK_WITH_SAMPLER 11
#define FIRST_JDK_WITHOUT_BIAS 25
/*
 * The bias of earlier JDKs shrinks with the interval. So where the agent cannot set the sample
 * points, the JVM gets a short interval, and most of its samples are dropped here.
 */
#define SHORT_INTERVAL_BYTES ((int64_t)32 * 1024)
/* Some bias remains where objects smaller than this many such intervals go outside TLABs. */
#define SMALL_OBJECT_INTERVALS 2
#define JVM_DEFAULT_INTERVAL_BYTES (512 * 1024)
#define MAX_PRESSURE 6

static const jvmtiCapabilities sampling = {.can_generate_sampled_object_alloc_events = 1};

enum picker {
    PICKER_AGENT, /* see sample_points.h */
    PICKER_JVM,
    PICKER_BIASED_JVM,
};

static bool has_sampler;
static bool can_set_points;
static enum picker picker;
static uint64_t wanted_interval;
static atomic_bool is_sampling;
static double per_jvm_interval;
static bool tracks_live;
static bool hook_counts_outside;

static void publish(JNIEnv *env, struct thread_slot *slot, struct event *event, jobject object,
                    jclass class)
{
    pc_hints_prefetch(&slot->hints);
    events_expect(slot->last_alloc_depth);
    struct class_name name;
    own_class_name(&name, class);
    event->object = tracks_live ? (*env)->NewWeakGlobalRef(env, object) : NULL;
    if (!own_stack_publish(slot, event, 1, &name) && event->object != NULL) {
        (*env)->DeleteWeakGlobalRef(env, event->object);
    }
    slot->last_alloc_depth = event->depth;
}

/* In a flood, fewer samples that keep their stack and object are better than lost ones. */
static double interval_stretch(void)
{
    int pressure = events_pressure();
    return (double)(1 << 2 * (pressure < MAX_PRESSURE ? pressure : MAX_PRESSURE));
}

/* These two return the chance that an object had of being sampled, or 0 if it is not. */
static double sample_agent_pick(struct thread_slot *slot, uint64_t size)
{
    double chance = strata_chance(&slot->points, wanted_interval, size);
    double stretch = interval_stretch();
    if (stretch == 1 || (double)size >= stretch * (double)wanted_interval) {
        return chance;
    }
    double kept = (size > wanted_interval ? (double)size / (double)wanted_interval : 1) / stretch;
    return chance_uniform(&slot->random) < kept ? chance * kept : 0;
}

static double sample_jvm_pick(struct thread_slot *slot, enum tlab_side side, uint64_t size)
{
    double jvm_intervals = (double)size * per_jvm_interval;
    bool is_biased = picker == PICKER_BIASED_JVM;
    if (is_biased) {
        sampler_bias_count(slot, jvm_intervals < SMALL_OBJECT_INTERVALS && side == TLAB_OUTSIDE);
    }
    double chance_of_pick =
        is_biased && jvm.jdk_version == FIRST_JDK_WITH_SAMPLER && side != TLAB_UNKNOWN
            ? jdk11_sampler_note_pick(slot, side, size, 1 / per_jvm_interval)
            : chance_of_hit(jvm_intervals);
    /* The two steps together keep an object as often as a sampler with the wanted interval. */
    double draw = chance_uniform(&slot->random) * chance_of_pick;
    double intervals = (double)size / (double)wanted_interval; /* the chance is less than this */
    double chance = draw < intervals ? chance_of_hit(intervals / interval_stretch()) : 0;
    return draw < chance ? chance : 0;
}

static void JNICALL on_allocation(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject object,
                                  jclass class, jlong size)
{
    (void)jvmti, (void)thread;
    if (!atomic_load_explicit(&is_sampling, memory_order_acquire)) {
        return;
    }
    enum tlab_side side = object_tlab_side(env, object);
    struct thread_slot *slot = threads_current(env);
    if (slot == NULL) {
        return;
    }
    own_cost_note_pick(slot, (uint64_t)size);
    double chance = picker == PICKER_AGENT ? sample_agent_pick(slot, (uint64_t)size)
                                           : sample_jvm_pick(slot, side, (uint64_t)size);
    if (chance == 0) {
        return;
    }
    struct event event = {
        .kind = EVENT_ALLOC,
        .detail = side == TLAB_OUTSIDE && hook_counts_outside ? TLAB_UNCOUNTED : side,
        .time_ns = clock_now(),
        .amount = (uint64_t)size,
        .count = chance_round(&slot->random, 1 / chance),
    };
    if (event.detail != TLAB_UNCOUNTED || tracks_live) {
        slot->cost.is_timed = true;
        publish(env, slot, &event, object, class);
        slot->cost.is_timed = false;
    }
}

static void add_callbacks(jvmtiEventCallbacks *callbacks)
{
    callbacks->SampledObjectAlloc = on_allocation;
}

static void set_jvm_interval(int64_t bytes, int64_t max_bytes)
{
    int64_t interval = bytes < max_bytes ? bytes : max_bytes;
    per_jvm_interval = 1 / (double)interval;
    (*jvm.jvmti)->SetHeapSamplingInterval(jvm.jvmti, (jint)interval);
}

/* At launch the JVM has no threads yet, so its code is changed without a safepoint. */
static void enable_sampler(const struct options *options)
{
    if (has_sampler || options->alloc_interval_bytes == 0 ||
        jvm.jdk_version < FIRST_JDK_WITH_SAMPLER || !jvm_add_capabilities(sampling)) {
        return;
    }
    struct named_patch *hook = sampler_hook_patch(sample_points_choose);
    code_patch_apply_named(jvm.jvmti, (struct named_patch *[]){attaching_threads_patch(), hook}, 2);
    can_set_points = hook->is_applied;
    /* The agent takes a thread over at the JVM's next point, and a short interval has it near. */
    bool is_short = can_set_points || jvm.jdk_version < FIRST_JDK_WITHOUT_BIAS;
    set_jvm_interval(options->alloc_interval_bytes, is_short ? SHORT_INTERVAL_BYTES : INT32_MAX);
    has_sampler = jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
}

static void start_picking(int64_t interval)
{
    wanted_interval = (uint64_t)interval;
    if (can_set_points && layout.knows_tlab) {
        picker = PICKER_AGENT;
        sample_points_set_interval(wanted_interval);
        /* So a new thread is taken over at its first object. */
        (*jvm.jvmti)->SetHeapSamplingInterval(jvm.jvmti, 0);
    } else if (jvm.jdk_version < FIRST_JDK_WITHOUT_BIAS) {
        picker = PICKER_BIASED_JVM;
    } else {
        picker = PICKER_JVM;
        set_jvm_interval(interval, INT32_MAX);
    }
}

static void start_with_sampler(const struct options *options)
{
    start_picking(options->alloc_interval_bytes);
    const char *failure = options->exact_tlab ? tlab_misses_start(options, false) : NULL;
    if (failure != NULL) {
        log_warning("tlab=exact is off, and allocation is sampled as usual: %s", failure);
    }
    hook_counts_outside = options->exact_tlab && failure == NULL;
    tracks_live = options->live;
    atomic_store(&is_sampling, true);
}

/* A TLAB that a thread got before the sampler was on is not sampled, so it goes on early. */
static void prepare(const struct options *options)
{
    if (options->delay_ns == 0) {
        enable_sampler(options);
    }
    if (options->alloc_interval_bytes > 0 && !has_sampler) {
        refill_stubs_prevent(jvm.jvmti);
    }
}

static void start_without_sampler(const struct options *options)
{
    const char *failure = tlab_misses_start(options, true);
    const char *reason = jvm.jdk_version < FIRST_JDK_WITH_SAMPLER
                             ? "JDK 8 has no allocation sampler"
                             : "another agent holds the JVM's allocation sampler";
    if (failure != NULL) {
        log_warning("allocation is off: %s, and %s", reason, failure);
        running.alloc_interval_bytes = 0;
    } else if (allocator_hook_can_cut_tlabs()) {
        log_caveat("%s: there is no live heap", reason);
    } else {
        log_caveat("%s: there is no live heap, and bytes inside TLABs get one sample per TLAB, so "
                   "a site's share of them can be far off",
                   reason);
    }
}

static void start(JNIEnv *env, const struct options *options)
{
    (void)env;
    enable_sampler(options);
    if (has_sampler) {
        start_with_sampler(options);
    } else if (running.alloc_interval_bytes > 0) {
        start_without_sampler(options);
    }
    running.live = running.live && has_sampler;
    const bool *uses_tlabs = vm_flag("UseTLAB");
    if (running.alloc_interval_bytes > 0 && uses_tlabs != NULL && !*uses_tlabs) {
        log_warning("with -XX:-UseTLAB the JVM may hide most allocation from the agent");
    }
}

static void tick(JNIEnv *env)
{
    (void)env;
    sampler_bias_check(false);
}

/* Only one agent at a time may hold the sampler, so it is given back. */
static void stop(JNIEnv *env)
{
    (void)env;
    atomic_store(&is_sampling, false);
    tlab_misses_stop();
    sampler_bias_check(true);
    if (has_sampler) {
        jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, false);
        (*jvm.jvmti)->SetHeapSamplingInterval(jvm.jvmti, JVM_DEFAULT_INTERVAL_BYTES);
        sample_points_set_interval(0);
        (*jvm.jvmti)->RelinquishCapabilities(jvm.jvmti, &sampling);
        has_sampler = false;
    }
}

const struct sampler alloc_sampler = {
    .add_callbacks = add_callbacks, .prepare = prepare, .start = start, .tick = tick, .stop = stop};
