/*
 * The first half of reading a chunk, which touches no model and so can run on any thread: its
 * samples and their stacks become arrays, and the few other events of interest are set aside.
 */
#ifndef ANALYZER_FORMATS_JFR_DECODE_H
#define ANALYZER_FORMATS_JFR_DECODE_H

#include "base/arena.h"
#include "base/interner.h"
#include "jfr/value.h"

#define MAX_SAMPLE_TYPES 40
#define MAX_STACK_DEPTH 8192 /* a deeper stack is cut, and marked so */
#define TRUNCATED_FRAME UINT32_MAX

/* The same event name means different things to different writers. */
enum writer {
    WRITER_JDK,
    WRITER_ASYNC_PROFILER,
    WRITER_DATADOG,
    WRITER_JVMPROF,
    WRITER_COUNT,
};

struct raw_sample {
    int64_t time_ns;
    int64_t amount; /* what these two are depends on the sample_type */
    int64_t extra;
    uint32_t stack;   /* in decoded_chunk.stacks, or NO_ID */
    uint32_t labels;  /* in decoded_chunk.labels */
    uint32_t repeats; /* further samples just like it, at other times */
};

/* Keys to pools, and the sample_type whose fields they are in. */
struct raw_labels {
    uint64_t thread;
    uint64_t label; /* or an id in decoded_chunk.texts */
    uint64_t type;
};

/* What one of our own exports says that a sample stands for. */
struct exact_weight {
    size_t sample;
    int64_t value;
    int64_t count;
    int64_t request; /* its id in the file, or 0 */
};

struct raw_samples {
    ARRAY(struct raw_sample) samples;
    ARRAY(struct exact_weight) weights;
    const struct jfr_field *thread_field;
    const struct jfr_field *label_field;
    const struct jfr_field *extra_field;
};

struct raw_frame {
    struct jfr_value method;
    struct jfr_value frame_type;
    uint32_t line;
};

struct raw_stack {
    size_t first; /* in decoded_chunk.stack_frames */
    size_t depth;
    struct jfr_value leaf_type; /* the frame type of its first frame */
};

struct other_event {
    const struct event_handler *handler;
    struct jfr_value value;
};

struct decoded_chunk {
    enum jfr_status status;
    struct jfr_chunk chunk;
    enum writer writer;
    struct raw_samples by_type[MAX_SAMPLE_TYPES];
    struct interner labels;
    struct interner texts; /* as the file has them */
    ARRAY(struct raw_stack) stacks;
    ARRAY(uint32_t) stack_frames; /* leaf first: in `frames`, or TRUNCATED_FRAME */
    ARRAY(struct raw_frame) frames;
    struct key_index frame_keys;
    ARRAY(struct other_event) others;
    struct arena other_bytes;
    size_t *unused_counts; /* by type position: the events that no command reads */
    size_t damaged_events;
    size_t unread_bytes; /* at the end, where no whole record is */
    size_t samples_without_pool;
    bool failed; /* memory ran out */
};

struct chunk_job {
    struct jfr_header header;
    struct jfr_header previous; /* its `bytes` are NULL if there is none */
    bool is_mapped;
    size_t file; /* the file's number in the load */
    const char *path;
};

/* Fills `decoded`, which must not move until decoded_chunk_release, whatever its status. */
void decode_chunk(struct decoded_chunk *decoded, const struct chunk_job *job,
                  unsigned wanted_events);
void decoded_chunk_release(struct decoded_chunk *decoded, const struct chunk_job *job);

/* Returns the stack's place in `decoded->stacks`, after decoding it if it is new; or NO_ID. */
uint32_t decode_stack(struct decoded_chunk *decoded, const struct jfr_field *field, uint64_t key);

#endif
