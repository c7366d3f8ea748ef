/* The GC events of all chunks so far, gathered by collection and by safepoint. */
#ifndef ANALYZER_JFR_GC_EVENTS_H
#define ANALYZER_JFR_GC_EVENTS_H

#include "analyzer/jfr/merge.h"

struct collection {
    struct span span;
    uint32_t collector; /* string; 0 until its jdk.GarbageCollection is read */
    uint32_t cause;     /* string */
    bool is_mixed;
    int64_t paused_ns;       /* of its latest pause */
    struct heap_change heap; /* before_bytes or after_bytes is UNKNOWN_AMOUNT until it is read */
    struct heap_change young;
};

struct pause {
    struct span span;
    uint32_t name; /* string */
    uint32_t collection;
    uint32_t process;
};

struct stop {
    struct safepoint safepoint; /* its start is 0 until its jdk.SafepointBegin is read */
    int64_t end_ns;
    uint32_t process;
};

struct gc_events {
    struct interner collection_ids;
    ARRAY(struct collection) collections;
    ARRAY(struct pause) pauses;
    struct interner stop_ids;
    ARRAY(struct stop) stops;
};

struct collector {
    const char *name;   /* JFR's, or the start of several */
    const char *family; /* as the gc.collector fact has it */
    enum pause_kind kind;
    bool frees_between_pauses;
};

/* For an unknown name, returns a collector whose texts are empty. */
const struct collector *collector_named(const char *name);

/* The collector of that family that makes such pauses, or else the first that makes them.
 * `kind` is not PAUSE_MIXED. */
const struct collector *collector_for(const char *family, enum pause_kind kind);

#endif
