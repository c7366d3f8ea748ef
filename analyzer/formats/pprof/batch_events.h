/* Decodes a batch's Samples into events, on any thread, and then adds those to the model. */
#ifndef ANALYZER_FORMATS_PPROF_BATCH_EVENTS_H
#define ANALYZER_FORMATS_PPROF_BATCH_EVENTS_H

#include "analyzer/formats/pprof/recording_state.h"

/* The events of one Sample follow those of the one before. */
struct sample_head {
    struct wire stack;  /* the fields that hold it, still encoded */
    struct wire labels; /* the same */
    uint64_t stack_hash;
    uint64_t labels_hash;
    uint64_t thread_id;
    uint32_t event_count;
    enum event_kind kind;
};

struct decoded_event {
    int64_t time_ns;
    int64_t value;
    int64_t count;
    uint64_t request; /* as the file numbers them */
};

/* Starts zeroed, and can be used for one batch after another. */
struct batch_events {
    ARRAY(struct sample_head) samples;
    ARRAY(struct decoded_event) events;
    struct decoded_sample scratch;
};

/* Decodes the Samples among `fields` whose kinds have a bit in `kinds`. Those bytes must last until
 * batch_events_add. */
enum batch_status batch_events_decode(struct batch_events *decoded, struct wire fields,
                                      const struct sample_layout *layout, int64_t base_time_ms,
                                      unsigned kinds, uint64_t max_events);

enum batch_status batch_events_add(const struct batch_events *decoded, struct recording *recording);

void batch_events_release(struct batch_events *decoded);

#endif
