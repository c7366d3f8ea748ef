/* What the parts of the reader of one recording share. */
#ifndef ANALYZER_FORMATS_PPROF_RECORDING_STATE_H
#define ANALYZER_FORMATS_PPROF_RECORDING_STATE_H

#include "analyzer/formats/pprof/tables.h"

/* Where a kind's numbers lie among a Sample's values. Either may be NO_COLUMN. */
struct kind_columns {
    size_t value;
    size_t count;
};

/* What it takes to decode the Samples of a recording. It has no padding. */
struct sample_layout {
    int64_t start_ns;
    uint64_t column_count;
    struct kind_columns columns[EVENT_KIND_COUNT];
};

/* Starts zeroed but for `tables.model`. */
struct recording {
    struct pprof_tables tables;
    struct sample_layout layout;
    struct id_map threads;
    struct id_map threads_by_name; /* by string: the latest, for the sites of snapshots */
    struct id_map live_stacks;     /* by site */
    struct id_map live_contexts;   /* by site */
    struct decoded_sample sample;
    uint64_t format_version;
    int64_t duration_ns;
    uint64_t event_count;
    uint64_t event_limit; /* of events and timed records; with 0, no records are read */
    bool has_batches;
    bool is_closed; /* its last batch says that nothing follows */
};

/* The model's time for an offset from the recording's start. */
static inline int64_t recording_time(const struct recording *recording, int64_t offset_ns)
{
    return saturated_sum(recording->layout.start_ns, offset_ns);
}

#endif
