/* Seeded random graphs, and the plainest way to tell what their nodes retain. */
#ifndef TESTS_UNIT_HEAP_RANDOM_GRAPH_H
#define TESTS_UNIT_HEAP_RANDOM_GRAPH_H

#include "analyzer/heap/graph.h"

#include <stdbool.h>

enum {
    MAX_NODES = 64,
    MAX_EDGES_PER_NODE = 4,
};

/* `graph` points into the arrays, so do not copy it. */
struct random_graph {
    struct heap_graph graph;
    uint32_t words[MAX_NODES];
    uint32_t first_edge[MAX_NODES + 1];
    uint32_t targets[MAX_NODES * MAX_EDGES_PER_NODE];
};

/* A number below `bound`. */
uint32_t random_below(unsigned *seed, uint32_t bound);

/* Has chains, cycles, loops, repeated edges and unreachable parts. */
void random_graph_make(struct random_graph *random, unsigned seed);

/* Marks what can be reached from `start` without entering a node that `is_blocked`. */
void naive_reach(const struct heap_graph *graph, uint32_t start, const bool *is_blocked,
                 bool is_reached[MAX_NODES]);

/* Marks the objects that become unreachable without `object`, which is one of them. */
void naive_dominated(const struct heap_graph *graph, uint32_t object, bool is_lost[MAX_NODES]);

#endif
