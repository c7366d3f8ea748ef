/* A recording of our agent: events with their times, threads, pauses, gauges and snapshots. */
#ifndef ANALYZER_FORMATS_PPROF_RECORDING_H
#define ANALYZER_FORMATS_PPROF_RECORDING_H

#include "analyzer/formats/pprof/batch_events.h"

/* Starts zeroed, and can be used for one batch after another. */
struct batch_content {
    Pprof__Profile *profile; /* all but its Samples */
    struct wire fields;
    bool skips_details; /* of its samples only lock waits are read, and no single requests */
    bool is_decoded;
    struct sample_layout layout; /* by which it was decoded */
    struct batch_events events;
};

/* Decodes the samples ahead of recording_add_batch. Any thread may call it. */
enum batch_status batch_content_decode(struct batch_content *content,
                                       const struct sample_layout *layout, unsigned wanted_events,
                                       uint64_t max_events);

void batch_content_release(struct batch_content *content);

/* Adds a batch, or none of its events if it is damaged. */
enum batch_status recording_add_batch(struct recording *recording, struct batch_content *content);

void recording_release(struct recording *recording);

#endif
