/* A heap dump, read and analysed, ready for the functions of views/views.h. */
#ifndef ANALYZER_HEAP_HEAP_H
#define ANALYZER_HEAP_HEAP_H

#include "analyzer/heap/ownership.h"
#include "analyzer/input/source.h"

struct heap {
    struct heap_dump dump;
    struct heap_dominators tree;
    struct heap_ownership ownership;
    uint64_t total_bytes;
    uint64_t reachable_bytes;   /* through strong references */
    uint64_t weakly_held_bytes; /* reachable, but only through a reference object's referent */
};

/* Reads and analyses an HPROF file, and shows progress. Release `heap` even if this fails. */
bool heap_load(struct heap *heap, struct source *source, struct error *error);
void heap_release(struct heap *heap);

static inline bool heap_is_reachable(const struct heap *heap, uint32_t object)
{
    return heap->tree.parent[object] != NO_ID;
}

#endif
