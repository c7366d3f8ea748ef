/* One screen on a recording. */
#ifndef ANALYZER_ENGINE_REPORTS_SUMMARY_H
#define ANALYZER_ENGINE_REPORTS_SUMMARY_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Adds what was recorded, the findings, and at most `limit` rows (0 for all) of each metric. */
void summary_report(const struct view *view, size_t limit, struct result *result);

#endif
