#include "analyzer/query/metric.h"

const struct metric_description METRICS[METRIC_COUNT] = {
    [METRIC_CPU] = {"cpu", "CPU time", EVENT_CPU, false, "cpu", "cpu"},
    [METRIC_WALL] = {"wall", "Wall time", EVENT_WALL, false, "wall", "wall"},
    [METRIC_ALLOC] = {"alloc", "Allocation", EVENT_ALLOC, false, "alloc", "alloc_space"},
    [METRIC_ALLOC_OBJECTS] = {"alloc-objects", "Allocated objects", EVENT_ALLOC, true, "alloc",
                              "alloc_objects"},
    [METRIC_LIVE] = {"live", "Live heap", EVENT_LIVE, false, "live", "inuse_space"},
    [METRIC_LOCK] = {"lock", "Lock waiting", EVENT_LOCK, false, "lock", "delay"},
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
