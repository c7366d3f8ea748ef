/* Decodes chunks on several threads, and merges them in their order. */
#ifndef ANALYZER_FORMATS_JFR_PIPELINE_H
#define ANALYZER_FORMATS_JFR_PIPELINE_H

#include "analyzer/formats/jfr/merge.h"

/* Returns when all are merged. No more chunks are in memory at once than there are threads. */
void pipeline_run(struct merge *merge, const struct chunk_job *jobs, size_t job_count);

#endif
