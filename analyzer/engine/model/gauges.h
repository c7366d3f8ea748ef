/* Named series of levels or amounts. profile/format.h has the names. */
#ifndef ANALYZER_ENGINE_MODEL_GAUGES_H
#define ANALYZER_ENGINE_MODEL_GAUGES_H

#include "base/array.h"

#include <stdint.h>

/* A level at its time, or an amount over the `length_ns` before it. */
struct gauge {
    int64_t time_ns;
    int64_t length_ns; /* 0 for a level */
    int64_t value;
    uint64_t process; /* set by model_add_gauge */
};

/* Sorted by time once the model is finished. */
typedef ARRAY(struct gauge) gauge_series;

#endif
