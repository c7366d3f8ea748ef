/* What the collector did. Each struct starts with its time, by which it is sorted. */
#ifndef ANALYZER_ENGINE_MODEL_GC_H
#define ANALYZER_ENGINE_MODEL_GC_H

#include <stdbool.h>
#include <stdint.h>

/* For a size, a level or a length of time that the input does not give. */
#define UNKNOWN_AMOUNT INT64_C(-1)

enum pause_kind {
    PAUSE_UNKNOWN,
    PAUSE_YOUNG,
    PAUSE_MIXED,
    PAUSE_FULL,
    PAUSE_CYCLE, /* a pause inside a concurrent cycle */
};

/* A generation, or the whole heap, around a collection. */
struct heap_change {
    bool is_known;
    int64_t before_bytes;
    int64_t after_bytes;
    int64_t committed_bytes; /* 0 if unknown */
};

struct gc_pause {
    int64_t start_ns;
    int64_t length_ns;
    int64_t time_to_safepoint_ns; /* or UNKNOWN_AMOUNT */
    enum pause_kind kind;
    uint32_t name;       /* string: more exact than the kind, such as "Remark"; or 0 */
    uint32_t cause;      /* string, or 0 */
    uint32_t log_number; /* while GC logs are read, counts their pauses from 1; or 0 */
    uint32_t run;        /* differs between the runs of the JVM in GC logs */
    int64_t gc_id;       /* a unified log's number for the collection */
    struct heap_change heap;
    struct heap_change young;
    struct heap_change old;
};

/* Work of the collector while the application runs. */
struct gc_phase {
    int64_t start_ns;
    int64_t length_ns;
    uint32_t name;           /* string */
    struct heap_change heap; /* where memory is freed between pauses */
};

#endif
