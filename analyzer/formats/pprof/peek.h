/* What can be learnt of one of our recordings without decoding its samples. */
#ifndef ANALYZER_FORMATS_PPROF_PEEK_H
#define ANALYZER_FORMATS_PPROF_PEEK_H

#include "analyzer/engine/model/model.h"

/* Reads only the first batch. Returns a model with its facts, which the caller destroys; or NULL if
 * the file is no recording of ours, or memory ran out. */
struct model *recording_peek(const char *path, int64_t *start_ns);

/* When the recording with that start ends, or 0 if it cannot be read. Unless the file ends with a
 * signpost, this goes through all of its batches. */
int64_t recording_find_end(const char *path, int64_t start_ns);

#endif
