/* Call trees and back traces. */
#ifndef ANALYZER_ENGINE_REPORTS_CALL_TREE_H
#define ANALYZER_ENGINE_REPORTS_CALL_TREE_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/stats/tree.h"

struct call_tree_options {
    struct call_walk walk;
    size_t limit;     /* about this many rows, the heaviest ones; 0 for no limit */
    size_t max_depth; /* 0 for no limit */
};

/* Starts and fills a tree of one view, sorted by total. The tree must be released either way. */
bool call_tree_build(struct tree *tree, const struct view *view, const struct call_walk *walk);

/* The cut that shows a weighed tree's nodes from `min_weight` up, within the options' limits. */
struct tree_cut call_tree_cut(struct tree *tree, const struct call_tree_options *options,
                              double min_weight);

/* Adds the tree as the table "rows", without a headline. */
void call_tree_table(const struct view *view, const struct call_tree_options *options,
                     struct result *result);

#endif
