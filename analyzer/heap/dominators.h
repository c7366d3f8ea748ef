/* The dominator tree: an object's parent is the nearest object on every path to it from the root.
 */
#ifndef ANALYZER_HEAP_DOMINATORS_H
#define ANALYZER_HEAP_DOMINATORS_H

#include "analyzer/heap/graph.h"
#include "analyzer/input/progress.h"

struct heap_dominators {
    uint32_t *order;          /* the root, then every reachable object, each after its parent */
    uint32_t reachable_count; /* the length of `order` */
    uint32_t *parent;         /* by node; NO_ID for the root and for what it does not reach */
    uint64_t *retained;       /* by node: the bytes of its subtree */
};

/*
 * False if memory ran out; release `tree` in either case. `progress` may be NULL, and moves up to
 * the number of objects.
 */
bool heap_dominators_find(struct heap_dominators *tree, const struct heap_graph *graph,
                          struct progress *progress);
void heap_dominators_release(struct heap_dominators *tree);

#endif
