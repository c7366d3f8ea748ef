/* Each thread's and each pool's load over time, and its time in each state. */
#ifndef ANALYZER_ENGINE_REPORTS_THREADS_H
#define ANALYZER_ENGINE_REPORTS_THREADS_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Adds the tables "pools", "rows" and "load", without a headline. Load is the view's metric.
 * Threads past `limit` (0 for none), and idle ones, which are neither loaded nor blocked for
 * `min_percent`, are folded. */
void threads_report(const struct view *view, size_t limit, double min_percent,
                    struct result *result);

#endif
