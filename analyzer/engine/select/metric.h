/* What is added up. To add a metric, add a constant here and a row to METRICS. */
#ifndef ANALYZER_ENGINE_SELECT_METRIC_H
#define ANALYZER_ENGINE_SELECT_METRIC_H

#include "analyzer/engine/model/model.h"

enum metric {
    METRIC_CPU,
    METRIC_WALL,
    METRIC_ALLOC,
    METRIC_ALLOC_OBJECTS,
    METRIC_LIVE,
    METRIC_LOCK,
    METRIC_COUNT,
};

struct metric_description {
    const char *name;  /* the value of --metric */
    const char *title; /* starts a sentence */
    enum event_kind kind;
    bool adds_counts;     /* and not values */
    const char *why_none; /* the likely causes of an input without it */
};

extern const struct metric_description METRICS[METRIC_COUNT];

enum unit metric_unit(const struct model *model, enum metric metric);
const char *metric_title(const struct model *model, enum metric metric);

/* The unit as JSON and pprof name it: "nanoseconds", "bytes" or "count". */
const char *metric_unit_name(const struct model *model, enum metric metric);

#endif
