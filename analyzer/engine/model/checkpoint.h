/* Lets a reader take back what it added from a file or a batch that then proved to be damaged. */
#ifndef ANALYZER_ENGINE_MODEL_CHECKPOINT_H
#define ANALYZER_ENGINE_MODEL_CHECKPOINT_H

#include "analyzer/engine/model/model.h"

/* How many there were of each. */
struct checkpoint {
    size_t events[EVENT_KIND_COUNT];
    size_t records[RECORD_KIND_COUNT];
    size_t snapshots;
    size_t pauses;
};

struct checkpoint checkpoint_take(const struct model *model);

/* For a model that is not finished. Names, stacks, threads and facts stay, and so do gauges,
 * losses and the figures of requests, which a reader adds last. */
void checkpoint_restore(const struct checkpoint *checkpoint, struct model *model);

#endif
