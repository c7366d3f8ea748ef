/* Gathers a batch's events into one Sample for each stack and set of labels. */
#ifndef AGENT_WRITER_SAMPLES_H
#define AGENT_WRITER_SAMPLES_H

#include "agent/samplers/handler/capture.h"
#include "agent/writer/dictionary.h"

/* All but `kind` are ids in the dictionary, or 0. */
struct sample_labels {
    uint32_t kind; /* a Pprof__SampleKind */
    uint32_t thread_id;
    uint32_t thread;
    uint32_t state;
    uint32_t class;
    uint32_t tlab;
};

/* `count` things of `amount` each. Samples of the kinds without events give their total instead. */
struct sample_event {
    int64_t time_ms;
    uint64_t amount;
    uint64_t count;
};

/* Where the last event with a certain stack went, to spare looking for it. Starts as all zeroes. */
struct sample_hint {
    struct sample *sample;
    uint64_t generation;
};

/* Starts as all zeroes. */
struct samples {
    uint64_t generation; /* rises when the table is emptied */
    struct table table;
    struct account account;
    struct {
        struct sample_labels labels;
        uint32_t locations[CAPTURE_MAX_DEPTH + 1];
    } key;
};

struct sample_hint samples_add(struct samples *samples, const struct sample_labels *labels,
                               const uint32_t *locations, size_t depth, struct sample_event event);

/* Adds the event and returns true, if the hint's sample is still there and has these labels. */
bool samples_add_again(struct samples *samples, struct sample_hint hint,
                       const struct sample_labels *labels, struct sample_event event);

/* Moves the samples into the dictionary's batch. Event times are written from `base_ms`. */
void samples_write(struct samples *samples, struct dictionary *dictionary, int64_t base_ms);

typedef void sample_taker(void *context, Pprof__SampleKind kind, struct sample_event event);

/* Gives every event to `take` instead. */
void samples_take(struct samples *samples, sample_taker *take, void *context);

void samples_clear(struct samples *samples);

size_t samples_memory_bytes(const struct samples *samples);

#endif
