/* A recording of our agent: events with their times, threads, pauses, gauges and snapshots. */
#ifndef ANALYZER_FORMATS_PPROF_RECORDING_H
#define ANALYZER_FORMATS_PPROF_RECORDING_H

#include "analyzer/formats/pprof/recording_state.h"

/* Adds the reader's current batch, or none of its events if it is damaged. */
enum batch_status recording_add_batch(struct recording *recording, struct batch_reader *reader);

void recording_release(struct recording *recording);

#endif
