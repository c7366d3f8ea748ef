/* Turns the costs of a method's lines into a headline and a table. */
#ifndef ANALYZER_ENGINE_REPORTS_SOURCE_ROWS_H
#define ANALYZER_ENGINE_REPORTS_SOURCE_ROWS_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/reports/source/costs.h"
#include "analyzer/engine/reports/source/text.h"
#include "analyzer/engine/stats/builds/builds.h"

struct listing {
    const struct view *views[SIDE_COUNT]; /* the first is NULL without a comparison */
    const struct builds *builds;          /* NULL unless they are of different runs */
    struct line_costs costs;
    const struct source_text *text; /* or NULL */
    bool compares_lines;            /* and not only the method as a whole */
    bool has_one_metric;
};

/* Adds the method's own amounts or changes, as the record "total" and as a line of text. */
void listing_add_total(const struct listing *listing, struct result *result);

/* Adds the table "rows". The lines are sorted. */
void listing_add_rows(const struct listing *listing, struct result *result);

#endif
