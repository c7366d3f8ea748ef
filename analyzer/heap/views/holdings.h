/*
 * The reachable heap, split so that each object counts once: a part for each holder, and parts for
 * what several holders share, by the class that they share.
 */
#ifndef ANALYZER_HEAP_VIEWS_HOLDINGS_H
#define ANALYZER_HEAP_VIEWS_HOLDINGS_H

#include "analyzer/heap/heap.h"
#include "base/key_index.h"

struct heap_holding {
    const char *name;
    const char *lasting_name; /* names no nearest holder, as that varies between dumps */
    uint32_t id;
    uint64_t bytes;
    uint32_t objects;
    uint32_t biggest;      /* the object in it that retains the most */
    uint32_t thread_count; /* for a ThreadLocal, those with a value */
    bool is_shared;
};

struct heap_holdings {
    ARRAY(struct heap_holding) parts; /* biggest first */
    uint32_t *id_of;                  /* by object; NO_ID if it is unreachable */
    struct interner keys;
    struct key_index threads; /* the pairs of a part and a thread that `thread_count` has counted */
    struct arena arena;
};

/* False if memory ran out; release `holdings` in either case, and before `heap`. */
bool heap_holdings_find(struct heap_holdings *holdings, const struct heap *heap);
void heap_holdings_release(struct heap_holdings *holdings);

#endif
