#include "analyzer/engine/model/checkpoint.h"

struct checkpoint checkpoint_take(const struct model *model)
{
    struct checkpoint checkpoint = {.snapshots = model->snapshots.count,
                                    .pauses = model->pauses.count};
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        checkpoint.events[kind] = model->events[kind].length;
    }
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        checkpoint.records[kind] = model->records[kind].count;
    }
    return checkpoint;
}

void checkpoint_restore(const struct checkpoint *checkpoint, struct model *model)
{
    model->snapshots.count = checkpoint->snapshots;
    model->pauses.count = checkpoint->pauses;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        model->events[kind].length = checkpoint->events[kind];
    }
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        model->records[kind].count = checkpoint->records[kind];
    }
}
