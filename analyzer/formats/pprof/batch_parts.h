/* A batch's facts, threads, pauses, snapshots and gauges. */
#ifndef ANALYZER_FORMATS_PPROF_BATCH_PARTS_H
#define ANALYZER_FORMATS_PPROF_BATCH_PARTS_H

#include "analyzer/formats/pprof/recording_state.h"

/* Adds all but the gauges. What refers to something that is not there sets `has_dangling_id`. */
void batch_parts_add(struct recording *recording, const Pprof__Profile *batch);

/* For a batch that has proved to be whole, as a checkpoint cannot take gauges back. */
void batch_parts_add_gauges(struct recording *recording, const Pprof__Profile *batch);

#endif
