/* What is added up. The metrics are those of profile/event_kinds.c, numbered in its order. */
#ifndef ANALYZER_ENGINE_SELECT_METRIC_H
#define ANALYZER_ENGINE_SELECT_METRIC_H

#include "analyzer/engine/model/model.h"

/* Only the metrics that some code treats in a way of their own need a name here. */
enum metric {
    METRIC_CPU,
    METRIC_WALL,
    METRIC_ALLOC,
    METRIC_ALLOC_OBJECTS,
    METRIC_LIVE,
    METRIC_LOCK,
    METRIC_EXCEPTIONS,
    METRIC_NATIVE,
    MAX_METRICS = MAX_EVENT_COLUMNS,
};

struct metric_description {
    const char *name;  /* the value of --metric; NULL from metric_count() on */
    const char *title; /* starts a sentence */
    enum event_kind kind;
    bool adds_counts; /* and not values */
};

int metric_count(void);

/* It searches the table, so call it once for a query and not for each event. */
struct metric_description metric_describe(enum metric metric);

static inline enum event_kind metric_kind(enum metric metric)
{
    return metric_describe(metric).kind;
}

static inline const struct event_kind_description *metric_row(enum metric metric)
{
    return &EVENT_KINDS[metric_kind(metric)];
}

/* Whether it is what is in use at a moment, and so has no rate. */
static inline bool metric_is_level(enum metric metric)
{
    return metric_row(metric)->shape == SHAPE_SNAPSHOT;
}

/* The unit in our recordings. Another tool's file may have another, which metric_unit gives. */
enum unit metric_usual_unit(enum metric metric);
enum unit metric_unit(const struct model *model, enum metric metric);
const char *metric_title(const struct model *model, enum metric metric);

/* The unit as JSON and pprof name it: "nanoseconds", "bytes" or "count". */
const char *metric_unit_name(const struct model *model, enum metric metric);

/* Whether the model has such events, or their sampler was on, so that no events mean none. */
bool kind_was_recorded(const struct model *model, enum event_kind kind);

#endif
