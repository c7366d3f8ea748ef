/* Whether a run keeps to its rules, allowing for noise. */
#ifndef ANALYZER_ENGINE_REPORTS_CHECK_CHECK_H
#define ANALYZER_ENGINE_REPORTS_CHECK_CHECK_H

#include "analyzer/engine/reports/check/measure.h"
#include "analyzer/engine/reports/result.h"

/* In rising order of gravity. */
enum verdict {
    VERDICT_PASS,
    VERDICT_INCONCLUSIVE,
    VERDICT_FAIL,
};

/* Adds a row for each rule, and returns the gravest verdict. For a review it also lists the code
 * that is to blame for each rule that did not pass. */
enum verdict check_report(const struct runs *runs, const struct rule *rules, size_t rule_count,
                          bool is_for_review, struct result *result);

/* Whether the rule can be judged only by requests that the runs themselves counted. */
bool check_needs_requests(const struct runs *runs, const struct rule *rule);

#endif
