/* Writes a graph as an HPROF file. */
#ifndef TESTS_UNIT_HEAP_DUMP_WRITER_H
#define TESTS_UNIT_HEAP_DUMP_WRITER_H

#include "tests/unit/heap/random_graph.h"

#include <stddef.h>

enum {
    MAX_DUMP_BYTES = 1 << 15,
    /* Under compressed pointers, which the dump declares. */
    WRITTEN_NODE_SIZE = 32,
};

struct written_dump {
    uint8_t bytes[MAX_DUMP_BYTES];
    size_t size;
    size_t last_segment; /* where its length is */
    unsigned id_size;
};

/*
 * The root's edge N becomes the static field Roots.fN. An object with an odd number is a Node[],
 * and another a Node; all take WRITTEN_NODE_SIZE bytes. The size of ids, the order of addresses and
 * the split into segments depend on `seed`.
 */
void dump_write(struct written_dump *dump, const struct heap_graph *graph, unsigned seed);

#endif
