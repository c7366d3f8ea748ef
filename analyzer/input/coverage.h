/* Notices when a sampler ran in only some of the recordings that are read together. */
#ifndef ANALYZER_INPUT_COVERAGE_H
#define ANALYZER_INPUT_COVERAGE_H

#include "analyzer/engine/model/model.h"

/* Starts zeroed. */
struct coverage {
    size_t recordings;
    size_t sampled[EVENT_KIND_COUNT]; /* how many of them had the kind's sampler on */
};

/* Counts the file that added the model's facts from `first_fact` on and its JVMs from `first_jvm`
 * on, if the agent wrote it. Marks those JVMs with the kinds that they did not sample. */
void coverage_add_file(struct coverage *coverage, struct model *model, size_t first_fact,
                       size_t first_jvm);

/* Adds a warning for each wanted kind of event that some of the recordings have and some lack. */
void coverage_warn(const struct coverage *coverage, struct model *model);

#endif
