/* Allocation samples from the JVM's own sampler, which JDK 11 introduced. */
#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/allocator_hook.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/vm_tables.h"
#include "agent/samplers/handler/own_cost.h"
#include "agent/samplers/jdk11_sampler.h"
#include "agent/samplers/own_stack.h"
#include "agent/samplers/running.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/sampler_bias.h"
#include "agent/samplers/tlab_misses.h"
#include "agent/threads/threads.h"

#define FIRST_JDK_WITH_SAMPLER 11
#define FIRST_JDK_WITHOUT_BIAS 25
/*
 * Before that, the sampler favours small objects that follow large ones (JDK-8356372), by an amount
 * that shrinks with its interval. So it gets a short one, and most of its samples are dropped here.
 */
#define UNBIASED_INTERVAL_BYTES (32 * 1024)
/* Some bias remains where objects smaller than this many such intervals go outside TLABs. */
#define SMALL_OBJECT_INTERVALS 2
#define MAX_PRESSURE 6

static const jvmtiCapabilities sampling = {.can_generate_sampled_object_alloc_events = 1};

static bool has_sampler;
static double per_wanted_interval;
static double per_jvm_interval;
static bool tracks_live;
static bool hook_counts_outside;

static void publish(JNIEnv *env, struct thread_slot *slot, struct event *event, jobject object,
                    jclass class)
{
    struct class_name name;
    own_class_name(&name, class);
    event->object = tracks_live ? (*env)->NewWeakGlobalRef(env, object) : NULL;
    if (!own_stack_publish(slot, event, 1, &name) && event->object != NULL) {
        (*env)->DeleteWeakGlobalRef(env, event->object);
    }
}

/* In a flood, fewer samples that keep their stack and object are better than lost ones. */
static double interval_stretch(void)
{
    int pressure = events_pressure();
    return (double)(1 << 2 * (pressure < MAX_PRESSURE ? pressure : MAX_PRESSURE));
}

/* The chance that the JVM's sampler had of picking this object. */
static double chance_of_pick(struct thread_slot *slot, enum tlab_side side, uint64_t size)
{
    return jvm.jdk_version == FIRST_JDK_WITH_SAMPLER && side != TLAB_UNKNOWN
               ? jdk11_sampler_note_pick(slot, side, size, 1 / per_jvm_interval)
               : chance_of_hit((double)size * per_jvm_interval);
}

static void JNICALL on_allocation(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject object,
                                  jclass class, jlong size)
{
    (void)jvmti, (void)thread;
    if (!events_are_open()) {
        return;
    }
    enum tlab_side side = object_tlab_side(env, object);
    struct thread_slot *slot = threads_current(env);
    if (slot == NULL) {
        return;
    }
    own_cost_note_pick(slot, (uint64_t)size);
    if (jvm.jdk_version < FIRST_JDK_WITHOUT_BIAS) {
        bool is_small = (double)size * per_jvm_interval < SMALL_OBJECT_INTERVALS;
        sampler_bias_count(slot, is_small && side == TLAB_OUTSIDE);
    }
    /* The two steps together keep an object as often as a sampler with the wanted interval. */
    double draw = chance_uniform(&slot->random) * chance_of_pick(slot, side, (uint64_t)size);
    double intervals = (double)size * per_wanted_interval; /* the chance is less than this */
    double chance = draw < intervals ? chance_of_hit(intervals / interval_stretch()) : 0;
    if (draw >= chance) {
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

static void enable_sampler(const struct options *options)
{
    int64_t interval = options->alloc_interval_bytes;
    int64_t max_interval =
        jvm.jdk_version < FIRST_JDK_WITHOUT_BIAS ? UNBIASED_INTERVAL_BYTES : INT32_MAX;
    int64_t jvm_interval = interval < max_interval ? interval : max_interval;
    if (has_sampler || interval == 0 || jvm.jdk_version < FIRST_JDK_WITH_SAMPLER ||
        !jvm_add_capabilities(sampling)) {
        return;
    }
    per_wanted_interval = 1 / (double)interval;
    per_jvm_interval = 1 / (double)jvm_interval;
    tracks_live = options->live;
    hook_counts_outside = false;
    (*jvm.jvmti)->SetHeapSamplingInterval(jvm.jvmti, (jint)jvm_interval);
    has_sampler = jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
}

/* A TLAB that a thread got before the sampler was on is not sampled, so it goes on early. */
static void prepare(const struct options *options)
{
    if (options->delay_ns == 0) {
        enable_sampler(options);
    }
    if (options->alloc_interval_bytes > 0 && !has_sampler) {
        allocator_hook_prepare();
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
    } else {
        log_caveat(
            "%s: there is no live heap, and bytes inside TLABs get one sample per TLAB, so a "
            "site's share of them can be far off",
            reason);
    }
}

static void start(JNIEnv *env, const struct options *options)
{
    (void)env;
    enable_sampler(options);
    if (running.alloc_interval_bytes > 0 && !has_sampler) {
        start_without_sampler(options);
    } else if (has_sampler && options->exact_tlab) {
        const char *failure = tlab_misses_start(options, false);
        hook_counts_outside = failure == NULL;
        if (failure != NULL) {
            log_warning("tlab=exact is off, and allocation is sampled as usual: %s", failure);
        }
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
    tlab_misses_stop();
    sampler_bias_check(true);
    if (has_sampler) {
        jvm_set_event(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, false);
        (*jvm.jvmti)->RelinquishCapabilities(jvm.jvmti, &sampling);
        has_sampler = false;
    }
}

const struct sampler alloc_sampler = {
    .add_callbacks = add_callbacks, .prepare = prepare, .start = start, .tick = tick, .stop = stop};
