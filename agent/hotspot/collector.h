/* Reads what JVMTI does not tell of a GC pause. */
#ifndef AGENT_HOTSPOT_COLLECTOR_H
#define AGENT_HOTSPOT_COLLECTOR_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

#define PAUSE_CAUSE_SIZE 64
#define GENERATION_COUNT 2 /* young, old */

enum pause_kind {
    PAUSE_UNKNOWN,
    PAUSE_YOUNG,
    PAUSE_FULL,
    PAUSE_CYCLE,
};

struct pause {
    int64_t start_ns;
    int64_t length_ns;
    int64_t time_to_safepoint_ns; /* -1 if unknown */
    enum pause_kind kind;
    bool has_generations;
    struct {
        int64_t used_before, used_after, committed;
    } generations[GENERATION_COUNT];
    char cause[PAUSE_CAUSE_SIZE];
};

/* Finds the collector and its counters. Returns false if the JVM keeps no counters. */
bool collector_open(void);

/* "G1", "Serial" and so on, or NULL. */
const char *collector_name(void);

/* Whether each collection is one pause that is known as young or full. */
bool collector_tells_collections(void);

/* These return 0 if unknown. */
int64_t collector_max_heap_bytes(void);
int64_t collector_region_bytes(void);

/* Call it often: a pause has a time to safepoint only if no other safepoint came since. */
void collector_watch_safepoints(JNIEnv *env);

/* For the JVMTI callbacks at the two ends of a pause. They read memory and do nothing else. */
void collector_read_start(struct pause *pause);
void collector_read_finish(struct pause *pause);

#endif
