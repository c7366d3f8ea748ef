/* Whether a run keeps to its rules, allowing for noise. */
#ifndef ANALYZER_ENGINE_REPORTS_CHECK_H
#define ANALYZER_ENGINE_REPORTS_CHECK_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/reports/rule.h"
#include "analyzer/engine/select/view.h"

/* In rising order of gravity. */
enum verdict {
    VERDICT_PASS,
    VERDICT_INCONCLUSIVE,
    VERDICT_FAIL,
};

struct runs {
    const struct view *views; /* the baselines, and then the run that is checked */
    const double *requests;   /* one count for each view, or NULL */
    size_t baseline_count;    /* at least 1 if a rule is relative */
};

/* Adds a row for each rule, and returns the gravest verdict. */
enum verdict check_report(const struct runs *runs, const struct rule *rules, size_t rule_count,
                          struct result *result);

#endif
