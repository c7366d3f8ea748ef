/* Totals since the JVM's start that JFR reads now and then, such as the number of compilations. */
#ifndef ANALYZER_FORMATS_JFR_COUNTERS_H
#define ANALYZER_FORMATS_JFR_COUNTERS_H

#include "analyzer/engine/model/builder.h"

enum counter {
    COUNTER_LOADED_CLASSES,
    COUNTER_COMPILATIONS,
    COUNTER_COMPILE_TIME,
    COUNTER_PERIODS,
    COUNTER_THROTTLED_PERIODS,
    COUNTER_THROTTLED_TIME,
    COUNTER_THROWABLES,
    COUNTER_COUNT,
};

/* Starts zeroed. */
struct counters {
    gauge_series readings[COUNTER_COUNT];
};

/* A negative total is an unknown one. */
void counters_add(struct counters *counters, struct model *model, enum counter counter,
                  int64_t time_ns, int64_t total);

/* Turns the readings into the amounts between them, sorted by process and time, and adds those that
 * are gauges to the model. */
void counters_finish(struct counters *counters, struct model *model);

void counters_release(struct counters *counters);

#endif
