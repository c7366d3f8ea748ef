/* Records every GC pause. The callbacks run inside it, so they only read memory and the clock. */
#include "agent/samplers/gc.h"

#include <stdatomic.h>

#include "agent/core/handler/clock.h"
#include "agent/core/handler/events.h"
#include "agent/core/log.h"
#include "agent/hotspot/collector.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/running.h"
#include "agent/samplers/sampler.h"

#define NEARLY_FULL_SHARE 0.8
#define NEARLY_FULL_BUSY_NS NS_PER_SECOND

static int64_t max_heap_bytes;
static struct pause pause;
static _Atomic uint64_t lost_pauses;
static _Atomic int64_t busy_until_ns, used_after_pause;

uint64_t gc_take_lost_pauses(void)
{
    return atomic_exchange(&lost_pauses, 0);
}

int64_t gc_heap_used_while_busy(void)
{
    return clock_now() < atomic_load(&busy_until_ns) ? atomic_load(&used_after_pause) : -1;
}

static void remember_heap(int64_t end_ns)
{
    int64_t used = 0;
    for (int i = 0; i < GENERATION_COUNT; i++) {
        used += pause.generations[i].used_after;
    }
    atomic_store(&used_after_pause, used);
    bool is_nearly_full =
        max_heap_bytes > 0 && (double)used > NEARLY_FULL_SHARE * (double)max_heap_bytes;
    int64_t until_ns = end_ns + pause.length_ns + (is_nearly_full ? NEARLY_FULL_BUSY_NS : 0);
    if (until_ns > atomic_load(&busy_until_ns)) {
        atomic_store(&busy_until_ns, until_ns);
    }
}

static void JNICALL on_pause_start(jvmtiEnv *jvmti)
{
    (void)jvmti;
    collector_read_start(&pause);
    pause.start_ns = clock_now();
}

static void JNICALL on_pause_finish(jvmtiEnv *jvmti)
{
    (void)jvmti;
    struct event event = {
        .kind = EVENT_GC_PAUSE, .extra_size = sizeof pause, .time_ns = clock_now()};
    pause.length_ns = event.time_ns - pause.start_ns;
    collector_read_finish(&pause);
    if (pause.start_ns != 0 && pause.has_generations) {
        remember_heap(event.time_ns);
    }
    if (pause.start_ns != 0 && !events_publish(&event, NULL, &pause)) {
        atomic_fetch_add(&lost_pauses, 1);
    }
    pause.start_ns = 0;
}

static void add_callbacks(jvmtiEventCallbacks *callbacks)
{
    callbacks->GarbageCollectionStart = on_pause_start;
    callbacks->GarbageCollectionFinish = on_pause_finish;
}

static bool set_events(bool is_on)
{
    return jvm_set_event(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, is_on) &&
           jvm_set_event(JVMTI_EVENT_GARBAGE_COLLECTION_START, is_on);
}

static void start(JNIEnv *env, const struct options *options)
{
    (void)env, (void)options;
    bool has_counters = collector_open();
    if (!running.gc && !running.live) {
        return;
    }
    max_heap_bytes = collector_max_heap_bytes();
    pause.start_ns = 0;
    atomic_store(&lost_pauses, 0);
    if (!jvm_add_capabilities((jvmtiCapabilities){.can_generate_garbage_collection_events = 1}) ||
        !set_events(true)) {
        log_warning("GC pauses and the live heap are off, as the JVM does not report its pauses");
        running.gc = false;
        running.live = false;
    } else if (running.gc && !has_counters) {
        log_caveat(
            "GC pauses have no kind, cause or heap sizes, as the JVM runs with -XX:-UsePerfData");
    }
}

static void stop(JNIEnv *env)
{
    (void)env;
    set_events(false);
}

const struct sampler gc_sampler = {.add_callbacks = add_callbacks, .start = start, .stop = stop};
