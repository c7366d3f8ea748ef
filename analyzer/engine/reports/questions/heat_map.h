/* How many requests ended at each time with each latency. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_HEAT_MAP_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_HEAT_MAP_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* Adds the window and "step_ns" as top-level fields; "bands", the ranges of latency from the
 * quickest request's to above the slowest's; and "cells", the count in each step and band that has
 * any. All requests of the selected names count, whatever --slower-than says. */
void chart_heat_map(const struct view *view, struct result *result);

#endif
