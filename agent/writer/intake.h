/* Takes events out of the samplers' buffer and hands each to the part that it is for. */
#ifndef AGENT_WRITER_INTAKE_H
#define AGENT_WRITER_INTAKE_H

#include "agent/writer/live.h"
#include "agent/writer/native_blocks.h"
#include "agent/writer/request_records.h"
#include "agent/writer/safepoint_records.h"
#include "agent/writer/timeline.h"

struct weight {
    uint64_t total;
    uint64_t count;
};

/* Starts as all zeroes, but for the four parts. */
struct intake {
    struct recording *recording;
    struct timeline *timeline;
    struct live *live;
    struct native_blocks *native_blocks;
    struct request_samples *request_samples;
    struct request_records request_records;
    struct late_thread late_thread;
    struct event_run run;
    size_t max_run_bytes;
    uint64_t lost_pauses;
    struct weight stalled[EVENT_KIND_COUNT];
};

enum intake_result {
    INTAKE_DONE,
    INTAKE_BATCH_FULL, /* write the batch, then call again */
    INTAKE_NOT_READY,  /* a sampler is still copying its event */
};

/* Takes in the events so far, and closes the threads that have ended. */
enum intake_result intake_drain(struct intake *intake);

/* Turns the samples of the unwritten batch into stalled weight. */
void intake_stall_samples(struct intake *intake);

/* Writes the weight of the events that came while the output was stalled. */
void intake_write_stalled(struct intake *intake, int64_t time_ns);

/* Throws away the events that are left once the buffer is closed. */
void intake_discard(struct intake *intake);

#endif
