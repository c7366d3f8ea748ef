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

static struct pause pause;
static _Atomic uint64_t lost_pauses;

uint64_t gc_take_lost_pauses(void)
{
    return atomic_exchange(&lost_pauses, 0);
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
