/* Where a metric goes: a flat list, or a drill-down through several dimensions. */
#ifndef ANALYZER_ENGINE_REPORTS_TOP_H
#define ANALYZER_ENGINE_REPORTS_TOP_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/stats/divisor.h"

/* Leaves room for the levels that say where a row mostly comes from. */
enum {
    MAX_SHOWN_LEVELS = MAX_LEVELS - 2
};

/* Which rows a table has. */
struct row_options {
    const struct dimension *levels[MAX_SHOWN_LEVELS];
    size_t level_count;
    size_t limit;       /* rows under one parent; 0 for all */
    double min_percent; /* of the view; smaller rows are folded */
    bool uses_totals;   /* ranks by total, and not by self */
    bool is_brief;      /* part of a larger result: fewer columns, and no word on folded rows */
    const char *key;    /* the table's, in JSON */
    const char *title;  /* or NULL */
    struct divisor per; /* of the amounts */
    struct unfolding unfolding;
};

/* Adds one table of the view, without a headline. */
void top_table(const struct view *view, const struct row_options *options, struct result *result);

/* Notes what an answer by tier cannot tell, from the tiers that its samples have. */
void note_tiers(bool has_any, bool has_compiled, struct result *result);

/* The shown levels, followed by those that say where a row of the last one mostly comes from. */
struct grouping grouping_with_origins(const struct row_options *options, enum metric metric);

/* Adds the name column for the shown levels, and a column for each level of origins. */
void origin_columns(struct table *table, const struct row_options *options,
                    const struct grouping *grouping);

/* Adds the cells of those columns. The tree is sorted, with the main origin first. */
void origin_cells(struct table *table, const struct tree *tree, const struct tree_row *row,
                  const struct row_options *options, const struct grouping *grouping);

/* Adds the row's name, or "[3 more]" for a fold, as a cell, and its frame. Returns the name. */
const char *table_row_name(struct table *table, const struct tree *tree,
                           const struct tree_row *row);

#endif
