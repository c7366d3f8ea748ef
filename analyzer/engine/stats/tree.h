/* Named sums in a tree: the one shape behind flat lists, drill-downs, call trees and diffs. */
#ifndef ANALYZER_ENGINE_STATS_TREE_H
#define ANALYZER_ENGINE_STATS_TREE_H

#include "analyzer/engine/select/dimension.h"
#include "analyzer/engine/stats/tally.h"
#include "analyzer/engine/stats/unfolding.h"
#include "base/key_index.h"

/* A tree of one view uses only the first side. */
enum side {
    SIDE_BEFORE,
    SIDE_AFTER,
    SIDE_COUNT,
};

enum {
    ROOT_NODE = 0,
    MAX_LEVELS = 8
};

struct node {
    uint32_t parent;
    uint32_t name;
    uint32_t depth;       /* 0 for the root */
    uint32_t first_child; /* in tree.order */
    uint32_t child_count;
    uint32_t visit; /* the last stack that was added to `total` */
    double weight;  /* set by the query, before tree_sort */
    struct tally self[SIDE_COUNT];
    struct tally total[SIDE_COUNT];
};

/* A parent comes before its children in `nodes`. The root's total is that of the view. */
struct tree {
    ARRAY(struct node) nodes;
    struct key_index keys; /* of each node but the root: its parent and name */
    struct interner names;
    ARRAY(struct frame_reference) frames; /* by name, for the names that tree_note_frames saw */
    struct arena arena; /* its `failed` says that memory ran out anywhere in the tree */
    uint32_t *order;
    uint32_t visits;
};

/* A row to show: a node, or with `folded_count` the sum of its children that are not shown. */
struct tree_row {
    const struct node *node;
    uint32_t depth; /* 0 for the root's children */
    uint32_t folded_count;
    struct tally self[SIDE_COUNT];
    struct tally total[SIDE_COUNT];
};

struct tree_cut {
    double min_weight; /* a node needs more than 0, and at least this */
    size_t max_children;
    size_t max_depth;
    struct unfolding unfolding; /* rows that are shown all the same; needs a full tree_sort */
};

/* The `min_weight` that tree_sort may be given for this cut. */
static inline double tree_cut_ranked_weight(const struct tree_cut *cut)
{
    return unfolding_is_empty(&cut->unfolding) ? cut->min_weight : 0;
}

/* False if memory ran out. The tree must be released either way. */
bool tree_start(struct tree *tree);
void tree_release(struct tree *tree);

/* Finds or adds a node. Returns ROOT_NODE if memory ran out. Pointers to nodes become stale. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t name);

/* Returns ROOT_NODE if there is no such node. */
uint32_t tree_find_child(const struct tree *tree, uint32_t parent, uint32_t name);

const char *tree_name(const struct tree *tree, const struct node *node);

/* Remembers which frame each of the namer's names came from. A later call replaces it. */
void tree_note_frames(struct tree *tree, const struct namer *namer);

/* A frame that has the node's name, or none. */
struct frame_reference tree_frame(const struct tree *tree, const struct node *node);

/* Orders each node's children by falling weight, and then by name. Of those under `min_weight`,
 * only the first gets its rank, and the rest follow it in any order. False if memory ran out. */
bool tree_sort(struct tree *tree, double min_weight);

/* A sorted tree's child of this rank, or NULL. */
const struct node *tree_child_at(const struct tree *tree, const struct node *node, size_t rank);

/* A sorted tree's rows, parents first, in its arena. A limit of 0 in `cut` is no limit. */
const struct tree_row *tree_rows(struct tree *tree, struct tree_cut cut, size_t *count);

struct grouping {
    const struct dimension *levels[MAX_LEVELS];
    size_t level_count;
    size_t levels_with_totals; /* levels from the top; below them, total equals self */
    /* If above 0, the caller will fold the nodes whose self is a smaller share of the view. Their
     * totals may then be skipped, and a name without any self gets no node. */
    double min_share;
};

/* Adds a view, with one level for each dimension. Each level breaks down the self time of the row
 * above it. */
bool tree_add_groups(struct tree *tree, const struct view *view, enum side side,
                     const struct grouping *grouping);

/* Groups one view by these levels without totals, and sorts it by value. Starts the tree. */
bool tree_of_groups(struct tree *tree, const struct view *view,
                    const struct dimension *const *levels, size_t level_count);

struct call_walk {
    const struct dimension *dimension;   /* one that names frames */
    const struct dimension *first_level; /* that names contexts, above the calls; or NULL */
    bool is_inverted;                    /* from callees to callers */
    const bool *start; /* inverted: by function, where paths start; NULL for the leaf */
    bool starts_at_leaf_only;
    double min_share; /* 0 to 1: a node with a smaller share on both sides gets no children */
    struct unfolding unfolding; /* nodes that get them all the same */
};

/* Drops the frames below the innermost one at which paths start. Empty if there is none. */
struct stack call_walk_start(const struct model *model, struct stack stack,
                             const struct call_walk *walk);

/* Adds the call paths of one view, or of one for each side. */
bool tree_add_calls(struct tree *tree, const struct view *views, size_t view_count,
                    const struct call_walk *walk);

/* The view's samples added up by stack id, in the arena; NULL if memory ran out. */
struct tally *tally_stacks(const struct view *view, struct arena *arena);

#endif
