/* Records every safepoint: one by one where it can, and else as totals. */
#include "agent/samplers/safepoints.h"

#include <stdatomic.h>

#include "agent/core/handler/clock.h"
#include "agent/core/handler/events.h"
#include "agent/core/log.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/handler/late_thread.h"
#include "agent/samplers/sampler.h"

/* Revoking biased locks, up to JDK 11, can take many thousands of safepoints a second. */
#define SHORT_SAFEPOINT_NS NS_PER_MILLISECOND
#define MAX_SHORT_SAFEPOINTS_PER_SECOND 200

enum source {
    SOURCE_NONE,
    SOURCE_HOOK,
    SOURCE_COUNTERS,
};

static _Atomic int source;
static _Atomic int64_t unlisted_count, unlisted_ns;
static struct safepoint_totals counted;

void safepoints_add_unlisted(const struct safepoint *safepoint)
{
    atomic_fetch_add(&unlisted_count, 1);
    atomic_fetch_add(&unlisted_ns, safepoint->length_ns);
}

struct safepoint_totals safepoints_take_unlisted(void)
{
    if (source == SOURCE_HOOK) {
        return (struct safepoint_totals){atomic_exchange(&unlisted_count, 0),
                                         atomic_exchange(&unlisted_ns, 0)};
    }
    if (source == SOURCE_NONE) {
        return (struct safepoint_totals){-1, -1};
    }
    struct safepoint_totals before = counted;
    counted = safepoint_counters_read();
    return (struct safepoint_totals){counted.count - before.count,
                                     counted.stopped_ns - before.stopped_ns};
}

static bool deserves_record(const struct safepoint *safepoint)
{
    static int64_t second;
    static int short_count;
    if (safepoint->start_ns / NS_PER_SECOND != second) {
        second = safepoint->start_ns / NS_PER_SECOND;
        short_count = 0;
    }
    return safepoint->length_ns >= SHORT_SAFEPOINT_NS ||
           ++short_count <= MAX_SHORT_SAFEPOINTS_PER_SECOND;
}

static void on_end(const struct safepoint *safepoint)
{
    struct event event = {.kind = EVENT_SAFEPOINT, .extra_size = sizeof *safepoint};
    if (source == SOURCE_HOOK &&
        !(deserves_record(safepoint) && events_publish(&event, NULL, safepoint))) {
        safepoints_add_unlisted(safepoint);
    }
}

static const struct safepoint_listener listener = {late_thread_set_waiting, on_end};

/* At launch the JVM has no threads yet, so the hook needs no safepoint of its own. */
static void prepare(const struct options *options)
{
    if (options->gc) {
        safepoint_hook_install(jvm.jvmti, &listener);
    }
}

static void start(JNIEnv *env, const struct options *options)
{
    (void)env;
    source = SOURCE_NONE;
    if (!options->gc) {
        return;
    }
    safepoint_counters_open();
    counted = safepoint_counters_read();
    atomic_store(&unlisted_count, 0);
    atomic_store(&unlisted_ns, 0);
    const char *obstacle = safepoint_hook_install(jvm.jvmti, &listener);
    if (obstacle == NULL) {
        source = SOURCE_HOOK;
    } else if (counted.count >= 0) {
        source = SOURCE_COUNTERS;
        log_caveat("safepoints are known only as totals for each second, as %s", obstacle);
    } else {
        log_caveat("safepoints other than GC pauses are not seen, as %s", obstacle);
    }
}

const struct sampler safepoint_sampler = {.prepare = prepare, .start = start};
