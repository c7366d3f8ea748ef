/* Gathers a batch's events into one Sample for each stack and set of labels. */
#ifndef AGENT_WRITER_SAMPLES_H
#define AGENT_WRITER_SAMPLES_H

#include "agent/samplers/handler/capture.h"
#include "agent/writer/dictionary.h"

#define MAX_SAMPLE_LABELS 16

/* Ids of strings in the dictionary. */
struct sample_label {
    uint32_t key;
    uint32_t value;
};

/* What the events of one Sample share, beside their stack. */
struct sample_labels {
    uint32_t kind; /* an enum event_kind */
    uint32_t thread_id;
    uint32_t count;
    struct sample_label items[MAX_SAMPLE_LABELS];
};

/* Appends a label, unless its value is the empty string or the list is full. */
static inline void sample_labels_add(struct sample_labels *labels, uint32_t key, uint32_t value)
{
    if (value != 0 && labels->count < MAX_SAMPLE_LABELS) {
        labels->items[labels->count++] = (struct sample_label){key, value};
    }
}

/* `count` things of `amount` each. Samples of the kinds without events give their total instead. */
struct sample_event {
    int64_t time_ms;
    uint64_t amount;
    uint64_t count;
    uint64_t request; /* the id of the request that it belongs to, or 0 */
};

/* Where each kind's values lie in a Sample. A kind's count, if it has one, comes just before. */
struct sample_columns {
    size_t of_value[EVENT_KIND_COUNT];
    size_t count;
};

struct sample_columns sample_columns(void);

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
    /* The labels that are in use, then the locations. */
    uint32_t key[sizeof(struct sample_labels) / sizeof(uint32_t) + CAPTURE_MAX_DEPTH + 1];
};

struct sample_hint samples_add(struct samples *samples, const struct sample_labels *labels,
                               const uint32_t *locations, size_t depth, struct sample_event event);

/* Adds the event and returns true, if the hint's sample is still there and has these labels. */
bool samples_add_again(struct samples *samples, struct sample_hint hint,
                       const struct sample_labels *labels, struct sample_event event);

/* Moves the samples into the dictionary's batch. Event times are written from `base_ms`. */
void samples_write(struct samples *samples, struct dictionary *dictionary, int64_t base_ms);

typedef void sample_taker(void *context, enum event_kind kind, struct sample_event event);

/* Gives every event to `take` instead. */
void samples_take(struct samples *samples, sample_taker *take, void *context);

void samples_clear(struct samples *samples);

size_t samples_memory_bytes(const struct samples *samples);

#endif
