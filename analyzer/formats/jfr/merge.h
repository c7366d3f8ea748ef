/*
 * The second half of reading a chunk: what was decoded goes into the model, one chunk at a time and
 * in their order. The files that do this share this header.
 */
#ifndef ANALYZER_FORMATS_JFR_MERGE_H
#define ANALYZER_FORMATS_JFR_MERGE_H

#include "analyzer/engine/model/builder.h"
#include "analyzer/formats/jfr/counters.h"
#include "analyzer/formats/jfr/decode.h"
#include "analyzer/formats/jfr/native_blocks.h"
#include "analyzer/formats/jfr/requests.h"
#include "analyzer/formats/jfr/settings.h"

#define JFR_TEXT_SIZE 2048 /* a longer name is cut */

/* Where samples of one kind came from. If several cover the same time, later values here win. */
enum origin {
    ORIGIN_EXECUTION_SAMPLES,
    ORIGIN_CPU_TIME_SAMPLES,
    ORIGIN_PROFILER_CPU,
    ORIGIN_THREAD_EVENTS,
    ORIGIN_DATADOG_WALL,
    ORIGIN_PROFILER_WALL,
    ORIGIN_OUTSIDE_TLAB_ONLY,
    ORIGIN_ALLOCATION_SAMPLES,
    ORIGIN_TLAB_EVENTS,
    ORIGIN_ASYNC_PROFILER_ALLOC,
    ORIGIN_ESTIMATED_ALLOC,
    ORIGIN_OLD_OBJECTS,
    ORIGIN_ASYNC_PROFILER_LIVE,
    ORIGIN_ESTIMATED_LIVE,
    ORIGIN_JDK_LOCKS,
    ORIGIN_ASYNC_PROFILER_LOCKS,
    ORIGIN_ESTIMATED_LOCKS,
    ORIGIN_ASYNC_PROFILER_MALLOC,
    ORIGIN_ESTIMATED_MALLOC,
    ORIGIN_ESTIMATED_NATIVE,
    ORIGIN_COUNT,
};

/* A run of the model's events that one chunk's events of one type gave. */
struct batch {
    enum origin origin;
    uint32_t process;
    struct span span;
    size_t first;
    size_t end;
};

struct cpu_load {
    int64_t time_ns;
    uint32_t process;
    double share; /* of all CPUs */
};

struct thread_notes {
    int64_t start_ns;
    int64_t end_ns;
    bool has_allocation_sample;
};

enum throwable_source {
    FROM_EXCEPTION_EVENT,
    FROM_REPEATED_EVENT, /* an Error's second jdk.JavaExceptionThrow */
    FROM_ERROR_EVENT,
};

struct throwable {
    int64_t time_ns;
    uint32_t process;
    uint32_t stack;
    uint32_t context;
    enum throwable_source source;
};

/* A time for which a virtual thread kept its carrier. */
struct pin {
    uint32_t thread;
    struct span span;
};

struct unused_type {
    uint32_t name; /* string */
    int64_t count;
};

struct merge;

/* What a constant of the current chunk became in the model. */
struct memo {
    const struct jfr_constant *constant;
    uint32_t (*convert)(struct merge *merge, struct jfr_value value);
    uint32_t id;
};

/* What lasts from chunk to chunk. Starts zeroed, but for `model`. */
struct merge {
    struct model *model;
    struct settings settings_of[WRITER_COUNT];
    struct interner seen_chunks;
    ARRAY(size_t) file_of_chunk; /* by the id in `seen_chunks` */
    ARRAY(struct batch) batches;
    ARRAY(struct cpu_load) cpu_loads;
    ARRAY(struct thread_notes) threads; /* by the model's id */
    struct gc_events *gc;
    struct calls calls;
    struct counters counters;
    ARRAY(struct throwable) throwables;
    struct interner unused_names;
    ARRAY(struct unused_type) unused;             /* by the id in `unused_names` */
    uint32_t reached_throttles[MAX_SAMPLE_TYPES]; /* strings: the settings, or 0 */
    struct native_blocks native_blocks;
    ARRAY(int64_t) cpu_counts; /* by process: its machine's, or 0 */
    int64_t last_cpu_count;
    double excess_first_bytes;
    bool assumed_interval;

    /* The chunk before, or once its JVM is known, this one. */
    size_t file;
    int64_t pid;
    uint32_t process;
    struct span span;

    /* This chunk. */
    struct decoded_chunk *decoded;
    enum writer writer;
    struct settings *settings;
    uint32_t *stacks; /* the model's ids, by the chunk's */
    ARRAY(struct memo) memos;
    ARRAY(struct pin) pins; /* sorted by thread and time */
};

void merge_chunk(struct merge *merge, struct decoded_chunk *decoded, const struct chunk_job *job);

/* Adds what is known only after the last chunk, and releases what `merge` holds. */
void merge_finish(struct merge *merge);

/* names.c: these give the model's ids for the chunk's values. */
uint32_t merge_string(struct merge *merge, struct jfr_value text);
uint32_t merge_class_name(struct merge *merge, struct jfr_value class_value);
uint32_t merge_java_method(struct merge *merge, struct jfr_value method); /* a function */

/* Returns a member's text, which the model owns. */
const char *event_text(struct merge *merge, struct jfr_value event, const char *name);
uint32_t merge_thread(struct merge *merge, struct jfr_value thread);
uint32_t merge_frame(struct merge *merge, const struct raw_frame *frame);

/* merge_stacks.c: fills `merge->stacks`. */
void merge_stacks(struct merge *merge);

/* names.c: returns NULL if memory ran out. */
struct thread_notes *merge_thread_notes(struct merge *merge, uint32_t thread);

/* exported_requests.c: the request that has this id in one of our own exports; 0 for none. */
uint32_t merge_exported_request(struct merge *merge, int64_t id);

/* tiers.c: the enum tier of each of the chunk's stacks, which the caller frees. NULL if memory ran
 * out. */
uint8_t *merge_tiers(struct merge *merge);

/* samples.c: adds the chunk's samples. Needs merge_stacks first. */
void merge_samples(struct merge *merge);

/* origins.c: keeps the best origin for each time, and warns of the faults of those that are left.
 */
enum event_kind origin_kind(enum origin origin);
void merge_choose_origins(struct merge *merge);

/* waits.c: warns of each type of I/O event that reached its throttle. */
void merge_warn_of_throttles(struct merge *merge);

/* unused.c: adds the chunk's events that nothing reads to those of earlier chunks. */
void merge_count_unused(struct merge *merge);

/* The last steps, after all chunks. The exceptions need counters_finish first. */
void merge_finish_exceptions(struct merge *merge);
void merge_finish_unused(struct merge *merge);
void merge_finish_gc(struct merge *merge);
void merge_finish_jvm(struct merge *merge);

#endif
