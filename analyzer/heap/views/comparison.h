/* What changed between two heaps. They are added in turn, so only one is in memory at a time. */
#ifndef ANALYZER_HEAP_VIEWS_COMPARISON_H
#define ANALYZER_HEAP_VIEWS_COMPARISON_H

#include "analyzer/heap/views/views.h"

enum heap_side {
    HEAP_BEFORE,
    HEAP_AFTER,
    HEAP_SIDE_COUNT,
};

struct heap_difference {
    const char *name;
    uint64_t bytes[HEAP_SIDE_COUNT];
    uint64_t objects[HEAP_SIDE_COUNT];
};

struct heap_differences {
    struct interner names;
    ARRAY(struct heap_difference) rows; /* by name */
};

/* Starts zeroed. */
struct heap_comparison {
    struct heap_differences holders;
    struct heap_differences classes;
    uint64_t reachable_bytes[HEAP_SIDE_COUNT];
};

/* Adds one side, and passes the dump's warnings on to `result`. False if memory ran out. */
bool heap_comparison_add(struct heap_comparison *comparison, enum heap_side side,
                         const struct heap *heap, struct result *result);

/* Adds the tables "rows", of holders, and "classes". It can be called once. 0 is no limit. */
void heap_comparison_report(struct heap_comparison *comparison, size_t limit,
                            struct result *result);

void heap_comparison_release(struct heap_comparison *comparison);

#endif
