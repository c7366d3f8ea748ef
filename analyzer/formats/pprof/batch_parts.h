/* A batch's facts, threads, pauses, snapshots, gauges and figures of requests. */
#ifndef ANALYZER_FORMATS_PPROF_BATCH_PARTS_H
#define ANALYZER_FORMATS_PPROF_BATCH_PARTS_H

#include "analyzer/formats/pprof/recording_state.h"

/* Adds all but the gauges and the figures of requests. What refers to something that is not there
 * sets `has_dangling_id`. */
void batch_parts_add(struct recording *recording, const Pprof__Profile *batch);

/* Adds those two. Call it only for an undamaged batch, as a checkpoint cannot undo them. The
 * histograms of latency count as details. */
void batch_parts_add_sums(struct recording *recording, const Pprof__Profile *batch,
                          bool skips_details);

/* How many facts, pauses, gauges, figures of requests and live sites the batch has. They count
 * towards the recording's limit on events. */
uint64_t batch_parts_count(const Pprof__Profile *batch);

#endif
