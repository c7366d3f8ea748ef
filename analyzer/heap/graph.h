/* Objects and the strong references between them, as adjacency lists. */
#ifndef ANALYZER_HEAP_GRAPH_H
#define ANALYZER_HEAP_GRAPH_H

#include <stdint.h>

/* Every JVM aligns objects to this many bytes or more, so 32 bits hold the size of any of them. */
#define HEAP_WORD_BYTES 8

/*
 * Objects are numbered from 0. One more node, numbered `object_count`, is the root: it has no size
 * and refers to every GC root. Node N refers to targets[first_edge[N]] up to, and without,
 * targets[first_edge[N + 1]].
 */
struct heap_graph {
    uint32_t object_count;
    uint32_t *words; /* each object's own size */
    uint32_t *first_edge;
    uint32_t *targets;
};

static inline uint64_t heap_graph_size(const struct heap_graph *graph, uint32_t object)
{
    return (uint64_t)graph->words[object] * HEAP_WORD_BYTES;
}

#endif
