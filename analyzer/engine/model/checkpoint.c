#include "analyzer/engine/model/checkpoint.h"

struct checkpoint checkpoint_take(const struct model *model)
{
    struct checkpoint checkpoint = {.snapshots = model->snapshots.count,
                                    .pauses = model->pauses.count,
                                    .losses = model->losses.count};
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        checkpoint.events[kind] = model->events[kind].length;
    }
    for (int kind = 0; kind < GAUGE_KIND_COUNT; kind++) {
        checkpoint.gauges[kind] = model->gauges[kind].count;
    }
    return checkpoint;
}

void checkpoint_restore(const struct checkpoint *checkpoint, struct model *model)
{
    model->snapshots.count = checkpoint->snapshots;
    model->pauses.count = checkpoint->pauses;
    model->losses.count = checkpoint->losses;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        model->events[kind].length = checkpoint->events[kind];
    }
    for (int kind = 0; kind < GAUGE_KIND_COUNT; kind++) {
        model->gauges[kind].count = checkpoint->gauges[kind];
    }
}
