/* When a run changed. */
#ifndef ANALYZER_ENGINE_REPORTS_PHASES_H
#define ANALYZER_ENGINE_REPORTS_PHASES_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Adds the table "rows" of at most `limit` changes (0 for all), in the order of time, and the table
 * "phases" of the stretches between them. It looks at CPU and allocation, or at the metric that the
 * selection names. `selection_flags` ends each suggested command. */
void phases_report(const struct view *view, size_t limit, const char *selection_flags,
                   struct result *result);

#endif
