/* How much of a change is more traffic, another mix of requests, or costlier requests. */
#ifndef ANALYZER_ENGINE_REPORTS_REQUESTS_CHANGE_H
#define ANALYZER_ENGINE_REPORTS_REQUESTS_CHANGE_H

#include "analyzer/engine/reports/diff.h"

/* Adds the tables "parts" and "requests", if both sides have requests and recorded the metric,
 * which is a rate. The second has at most `limit` rows, or all with 0. */
void request_change_tables(const struct comparison *comparison, size_t limit,
                           struct result *result);

#endif
