/* Keeps a chart from showing a value for a time in which nothing was recorded. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_GAPS_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_GAPS_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/stats/steps.h"

/* Adds "gaps": the times without a recording, of those that last at least half a step. */
void gaps_table(const struct view *view, const struct steps *steps, struct result *result);

/* For a table of levels whose first column is the time, before its row at `time_ns` is added. If
 * there was a gap since the last row, it adds a row without values, at which the lines break. */
void gaps_break_lines(const struct view *view, const struct steps *steps, int64_t time_ns,
                      struct table *table);

/* Starts the row of a step with its time, and says whether it takes values. A last step that is
 * too short to say anything gets no row. */
bool gaps_start_step(const struct view *view, const struct steps *steps, size_t index,
                     struct table *table);

/* The amount for each nanosecond of the span in which `kind` was sampled; NAN if it was not. */
double gaps_rate(const struct model *model, struct span span, enum event_kind kind, double amount);

#endif
