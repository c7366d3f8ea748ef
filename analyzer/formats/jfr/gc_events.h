/* The GC events of all chunks so far, gathered by collection and by safepoint. */
#ifndef ANALYZER_FORMATS_JFR_GC_EVENTS_H
#define ANALYZER_FORMATS_JFR_GC_EVENTS_H

#include "analyzer/formats/jfr/merge.h"

struct collection {
    struct span span;
    uint32_t collector; /* string; 0 until its jdk.GarbageCollection is read */
    uint32_t cause;     /* string */
    uint32_t process;
    bool is_mixed;
    bool has_pause_event;
    int64_t sum_of_pauses_ns;
    int64_t longest_pause_ns;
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
    int64_t start_ns; /* 0 until its jdk.SafepointBegin is read */
    int64_t time_to_safepoint_ns;
    uint32_t operation; /* string */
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

#endif
