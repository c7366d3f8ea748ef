/* Tells of every safepoint, which JVMTI does not, by wrapping the two functions with which the JVM
 * stops and releases the application's threads. */
#ifndef AGENT_HOTSPOT_SAFEPOINT_HOOK_H
#define AGENT_HOTSPOT_SAFEPOINT_HOOK_H

#include <jvmti.h>
#include <stdint.h>

struct safepoint {
    int64_t start_ns;
    int64_t length_ns; /* includes the two times below */
    int64_t time_to_reach_ns;
    int64_t time_to_leave_ns;
    const char *operation; /* the JVM's name for it, which stays valid; or NULL */
};

/* Both run on the JVM's own thread while the application waits, and may not call the JVM. */
struct safepoint_listener {
    /* The JVM waits for threads to stop since this time; or, with 0, no longer. */
    void (*on_waiting)(int64_t since_ns);
    void (*on_end)(const struct safepoint *safepoint);
};

/* Installs the hook for good; a later call only repeats the answer. Returns NULL, or why it cannot.
 */
const char *safepoint_hook_install(jvmtiEnv *jvmti, const struct safepoint_listener *listener);

/* Finds the JVM's counters, which exist only once it has started. */
void safepoint_counters_open(void);

/* The JVM's own running totals, which need no hook. Both are -1 under -XX:-UsePerfData. */
struct safepoint_totals {
    int64_t count;
    int64_t stopped_ns;
};

struct safepoint_totals safepoint_counters_read(void);

#endif
