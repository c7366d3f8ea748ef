/*
 * Follows each thread through the recording: its name, its lifetime, and its wall time. A wall
 * event starts a span that the next one ends, so a thread's spans add up to its life exactly.
 */
#ifndef AGENT_WRITER_TIMELINE_H
#define AGENT_WRITER_TIMELINE_H

#include "agent/threads/handler/thread_slot.h"
#include "agent/writer/idle_spans.h"
#include "agent/writer/request_samples.h"

struct track {
    uint64_t serial; /* of the thread in the slot of the same index, or 0 */
    char *name;
    bool is_name_final;
    bool is_ending;
    uint32_t name_batch; /* when the name was last read */

    /* In the file of that number. */
    uint32_t file_number;
    uint32_t id;
    uint32_t name_string;
    struct idle_thread idle;

    struct stack *span_stack;
    enum activity span_activity;
    enum wait_kind span_wait;
    uint64_t span_context;
    int64_t span_start_ns;

    bool has_run; /* a span has shown it running since `schedule` was read */
    struct schedule_reading schedule;
};

/* Starts as all zeroes, but for the two parts. */
struct timeline {
    struct recording *recording;
    struct request_samples *request_samples;
    struct account account;
    struct idle_spans idle_spans;
    uint32_t batch_number;
    uint32_t last_id;
    int next_to_schedule; /* the slot whose turn it is, if too many threads have run */
    struct track tracks[MAX_THREADS];
};

/* The track of an event's thread, or NULL if the thread is gone. */
struct track *timeline_track(struct timeline *timeline, const struct event *event);

/* The track of the thread that is in the slot now. */
struct track *timeline_track_of_slot(struct timeline *timeline, int index);

/* Fills in the labels' thread, which it first adds to the file if need be. */
void timeline_label(struct timeline *timeline, struct track *track, struct sample_labels *labels);

/* Ends the thread's open span at `time_ns`, and starts one with this stack, state and context. Like
 * the stack, the request stands for the whole span: that the span may outlast it makes up for the
 * requests that no sample fell in. */
void timeline_start_span(struct timeline *timeline, struct track *track, struct stack *stack,
                         struct wall_state state, uint64_t context, int64_t time_ns);

/* Notes which threads have ended. Their events are all in the buffer that is collected next. */
void timeline_note_ended(struct timeline *timeline);

/* Closes the tracks that were noted, and frees their slots. */
void timeline_close_ended(struct timeline *timeline);

enum cut {
    CUT_BATCH,       /* a thread that has yet to be sampled keeps its time for its first sample */
    CUT_FILE,        /* no time is kept back */
    CUT_AFTER_STALL, /* what the threads did meanwhile is not known */
};

/* Writes every open span up to `time_ns`, from where it goes on. The batch began at `start_ns`. */
void timeline_cut(struct timeline *timeline, int64_t start_ns, int64_t time_ns, enum cut cut);

void timeline_clear(struct timeline *timeline);

#endif
