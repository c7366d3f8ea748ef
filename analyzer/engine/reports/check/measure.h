/* The figure that a rule is about, in one run, with its noise. */
#ifndef ANALYZER_ENGINE_REPORTS_CHECK_MEASURE_H
#define ANALYZER_ENGINE_REPORTS_CHECK_MEASURE_H

#include "analyzer/engine/reports/check/rule.h"
#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* If the mean request spent more of its time asynchronously, the counters miss too much. */
#define MAX_HANDED_ON_SHARE 0.1

struct runs {
    const struct view *views; /* the baselines, and then the run that is checked */
    const double *requests;   /* one count for each view; NULL if the inputs are to say */
    size_t baseline_count;    /* at least 1 if a rule is relative */
};

/* NAN if the run does not show it. */
struct estimate {
    double value;
    double variance;
};

/* What a metric's sum is divided by: requests, seconds, or 1. */
double exposure_of(const struct runs *runs, size_t run, const struct rule *rule);

/* Notes in `result` how it measured, where that could change the verdict. */
struct estimate rule_measure(const struct runs *runs, size_t run, const struct rule *rule,
                             struct result *result);

#endif
