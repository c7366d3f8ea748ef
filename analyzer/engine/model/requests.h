/* How readers add requests to a model, beside their records and the ids on their samples. */
#ifndef ANALYZER_ENGINE_MODEL_REQUESTS_H
#define ANALYZER_ENGINE_MODEL_REQUESTS_H

#include "analyzer/engine/model/builder.h"

/* Adds the figures of the current process's requests with this name, which is a string. The
 * histogram follows through model_add_latency. */
void model_add_request_stats(struct model *model, uint32_t name, struct request_stats stats);

/* Adds a bucket to the histogram of the figures that were added last. */
void model_add_latency(struct model *model, uint64_t bucket, int64_t count);

/* For a format that has a record of every request and no sums: adds the figures of the
 * RECORD_REQUESTs from index `first` on, which all belong to the current process. */
void model_derive_request_stats(struct model *model, size_t first);

/* Part of model_finish. A request may get its name late, so each sample takes the name that is on
 * its request's record. */
void model_name_request_samples(struct model *model);

/* The same, where that was done before for `part`. */
void model_name_added_samples(struct model *model, struct finished_part *part);

#endif
