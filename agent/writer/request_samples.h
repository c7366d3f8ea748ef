/*
 * Gives samples their request and the API's labels. A request may be renamed until it ends, so its
 * samples wait here for that, or for the end of the batch.
 */
#ifndef AGENT_WRITER_REQUEST_SAMPLES_H
#define AGENT_WRITER_REQUEST_SAMPLES_H

#include "agent/writer/recording.h"

/* Starts as all zeroes, but for `recording`. */
struct request_samples {
    struct recording *recording;
    struct table names; /* the latest of each request that was sampled lately, by its id */
    struct waiting_sample *waiting;
    struct account account;
};

/* Learns a request's name from an event's context. Events must come in their order. */
void request_samples_note(struct request_samples *samples, uint64_t context, bool has_ended);

/* Like recording_add, for a thread with this context, which may be 0. */
void request_samples_add(struct request_samples *samples, uint64_t context,
                         struct sample_labels *labels, struct stack *stack,
                         struct sample_event event);

/* Moves the samples of requests that have ended into the batch. */
void request_samples_release_ended(struct request_samples *samples);

/* Moves all samples into the batch, and forgets the requests unseen since the last such call. */
void request_samples_release_all(struct request_samples *samples);

size_t request_samples_memory_bytes(const struct request_samples *samples);

void request_samples_clear(struct request_samples *samples);

#endif
