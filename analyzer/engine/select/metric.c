#include "analyzer/engine/select/metric.h"

#define NOT_RECORDED "they were not recorded, or the run was too short"

const struct metric_description METRICS[METRIC_COUNT] = {
    [METRIC_CPU] = {"cpu", "CPU time", EVENT_CPU, false, NOT_RECORDED},
    [METRIC_WALL] = {"wall", "Wall time", EVENT_WALL, false, NOT_RECORDED},
    [METRIC_ALLOC] = {"alloc", "Allocation", EVENT_ALLOC, false, NOT_RECORDED},
    [METRIC_ALLOC_OBJECTS] = {"alloc-objects", "Allocated objects", EVENT_ALLOC, true,
                              NOT_RECORDED},
    [METRIC_LIVE] = {"live", "Live heap", EVENT_LIVE, false,
                     "they were not recorded, or no sampled object has survived a collection"},
    [METRIC_LOCK] = {"lock", "Lock waiting", EVENT_LOCK, false,
                     "they were not recorded, or no thread waited long for a lock"},
};

enum unit metric_unit(const struct model *model, enum metric metric)
{
    return METRICS[metric].adds_counts ? UNIT_COUNT : model->events[METRICS[metric].kind].unit;
}

const char *metric_title(const struct model *model, enum metric metric)
{
    const char *title = model->events[METRICS[metric].kind].title;
    return title ? title : METRICS[metric].title;
}

const char *metric_unit_name(const struct model *model, enum metric metric)
{
    enum unit unit = metric_unit(model, metric);
    if (unit == UNIT_COUNT) {
        return "count";
    }
    return unit == UNIT_BYTES ? "bytes" : "nanoseconds";
}
