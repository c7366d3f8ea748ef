/*
 * The first half of reading a chunk, which touches no model and so can run on any thread: its
 * samples and their stacks become arrays, and the few other events of interest are set aside.
 */
#ifndef ANALYZER_FORMATS_JFR_DECODE_H
#define ANALYZER_FORMATS_JFR_DECODE_H

#include "analyzer/formats/jfr/raw_samples.h"
#include "base/arena.h"
#include "base/interner.h"
#include "jfr/value.h"

#define MAX_SAMPLE_TYPES 40
#define MAX_STACK_DEPTH 8192 /* a deeper stack is cut, and marked so */
#define RECENT_FRAME_BITS 14
#define TRUNCATED_FRAME UINT32_MAX

/* The same event name means different things to different writers. */
enum writer {
    WRITER_JDK,
    WRITER_ASYNC_PROFILER,
    WRITER_DATADOG,
    WRITER_JVMPROF,
    WRITER_COUNT,
};

/* Keys to pools, and the sample_type whose fields they are in. */
struct raw_labels {
    uint64_t thread;
    uint64_t label; /* or an id in decoded_chunk.texts */
    uint64_t type;
};

struct raw_frame {
    uint64_t method; /* these two are keys to pools */
    uint64_t frame_type;
    uint32_t line;
};

/* One for each stack of the chunk's pool. Only those that a sample has are decoded. */
struct raw_stack {
    uint32_t leaf_type; /* the key of its first frame's type, or NO_ID */
    uint16_t depth;     /* with TRUNCATED_FRAME */
    bool is_used;
};

/* A range of the chunk's stacks, decoded. It starts zeroed, and keeps its frames for the next. */
struct stack_part {
    const struct decoded_chunk *decoded;
    size_t first; /* in decoded_chunk.stacks */
    size_t end;
    ARRAY(uint32_t)
    stack_frames; /* stack after stack, leaf first: in `frames`, or TRUNCATED_FRAME */
    ARRAY(struct raw_frame) frames;
    ARRAY(uint32_t) frame_ids; /* the model's, for the frames that are merged */
    struct key_index frame_keys;
    struct key_slot recent_frames[1 << RECENT_FRAME_BITS]; /* of `frame_keys`, by a hash */
    bool failed;                                           /* memory ran out */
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
    struct interner texts;                /* as the file has them */
    const struct jfr_type *stack_type;    /* or NULL */
    const struct jfr_field *method_field; /* these two are a frame's, or NULL */
    const struct jfr_field *frame_type_field;
    struct raw_stack *stacks;
    size_t stack_count;
    struct stack_part all_stacks; /* unless they are deferred */
    bool defers_stacks;           /* they are so many that the merge decodes them, part by part */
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

/* decode_stacks.c: finds the stack of each sample, and decodes those stacks or defers them. */
void decode_stacks(struct decoded_chunk *decoded);

/* Replaces the part's stacks by those from `first` to before `end`. Threads may decode different
 * ranges at the same time. */
void decode_stack_part(const struct decoded_chunk *decoded, struct stack_part *part, size_t first,
                       size_t end);
void stack_part_release(struct stack_part *part);

#endif
