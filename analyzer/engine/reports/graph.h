/* The calls around one method. */
#ifndef ANALYZER_ENGINE_REPORTS_GRAPH_H
#define ANALYZER_ENGINE_REPORTS_GRAPH_H

#include "analyzer/engine/reports/call_tree.h"

/* The columns of the two tables. */
enum node_column {
    NODE_NAME,
    NODE_TOTAL,
    NODE_SELF,
    NODE_PERCENT,
    NODE_IS_FOCUS
};
enum edge_column {
    EDGE_CALLER,
    EDGE_CALLEE,
    EDGE_TOTAL,
    EDGE_PERCENT,
    EDGE_CALLER_ROW,
    EDGE_CALLEE_ROW
};

struct graph {
    struct table *nodes;
    struct table *edges;
};

/* Adds the tables "nodes" and "edges" of the calls up to `max_depth` above and below the functions
 * in `walk.start`. Only samples that pass through those count, and shares are of them. */
struct graph graph_tables(const struct view *view, const struct call_tree_options *options,
                          struct result *result);

#endif
