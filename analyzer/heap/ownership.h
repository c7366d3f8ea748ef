/*
 * Who holds each object, in a programmer's terms: a static field, a thread, a ThreadLocal, or some
 * other root.
 *
 * An object that a static field refers to belongs to that field, whoever else refers to it. From
 * there, ownership spreads along references. An object that only one holder reaches is retained by
 * that holder alone. Local variables come last and get only what is left, as a method that happens
 * to be working on a cache is not what holds it.
 */
#ifndef ANALYZER_HEAP_OWNERSHIP_H
#define ANALYZER_HEAP_OWNERSHIP_H

#include "analyzer/heap/dominators.h"
#include "analyzer/heap/dump.h"

enum heap_mark {
    HEAP_ANCHOR = 1 << 0,       /* a holder starts here, and no other holder reaches through it */
    HEAP_STATIC = 1 << 1,       /* an anchor that a static field refers to */
    HEAP_MORE_SHARERS = 1 << 2, /* three or more holders reach it */
    HEAP_TRANSIENT = 1 << 3,    /* only locals and other roots reach it */
    HEAP_QUEUED = 1 << 4,
};

/* By object. */
struct heap_ownership {
    uint32_t *holder; /* the nearest; NO_ID if the object is unreachable */
    uint32_t *sharer; /* another that reaches it, or NO_ID */
    /*
     * The object before it on a shortest path from its holder. NO_ID for an anchor, and the number
     * of objects plus the root's index for another root.
     */
    uint32_t *previous;
    uint8_t *marks;
    struct interner names; /* of holders */
};

/*
 * False if memory ran out; release `ownership` in either case. `progress` may be NULL, and moves up
 * to the number of objects.
 */
bool heap_ownership_find(struct heap_ownership *ownership, const struct heap_dump *dump,
                         const struct heap_dominators *tree, struct progress *progress);
void heap_ownership_release(struct heap_ownership *ownership);

static inline const char *heap_holder_name(const struct heap_ownership *ownership, uint32_t holder)
{
    return ownership->names.keys.items[holder].bytes;
}

#endif
