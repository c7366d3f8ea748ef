/* A history as tables, and as lines of bars for a terminal. */
#ifndef ANALYZER_FLEET_CHART_H
#define ANALYZER_FLEET_CHART_H

#include "analyzer/fleet/series.h"
#include "analyzer/fleet/versions.h"

/* Adds the tables "functions", "points" and "versions", and for text the chart. */
void chart_describe(const struct history *history, struct version_starts versions,
                    struct result *result);

#endif
