/* A recording of our agent: events with their times, threads, pauses, gauges and snapshots. */
#ifndef ANALYZER_FORMATS_PPROF_RECORDING_H
#define ANALYZER_FORMATS_PPROF_RECORDING_H

#include "analyzer/formats/pprof/tables.h"

/* Starts zeroed but for `tables.model`. */
struct recording {
    struct pprof_tables tables;
    struct id_map threads;
    struct id_map live_stacks;   /* by site */
    struct id_map live_contexts; /* by site */
    struct decoded_sample sample;
    int64_t start_ns;
    int64_t duration_ns;
    uint64_t event_count;
    uint64_t event_limit;
    bool is_closed; /* its last batch says that nothing follows */
};

/* Adds the reader's current batch, or none of its events if it is damaged. */
enum batch_status recording_add_batch(struct recording *recording, struct batch_reader *reader);

/* Adds the part of a batch that is not Samples. */
void recording_add_records(struct recording *recording, const Pprof__Profile *batch);

void recording_release(struct recording *recording);

#endif
