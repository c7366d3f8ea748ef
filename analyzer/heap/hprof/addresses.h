/* Finds an object's number from its id, which in HotSpot's dumps is its address. */
#ifndef ANALYZER_HEAP_HPROF_ADDRESSES_H
#define ANALYZER_HEAP_HPROF_ADDRESSES_H

#include "base/interner.h"

/*
 * The objects sorted by address, with a directory over equal ranges of addresses. Unlike a hash
 * table it keeps neighbours together, and most references are to a neighbour.
 */
struct hprof_addresses {
    const uint64_t *ids; /* by object */
    uint32_t count;
    uint32_t *sorted;
    uint32_t *range_start; /* in `sorted` */
    size_t range_count;
    uint64_t lowest;
    unsigned range_bits;
};

/* `ids` must outlive the index. False if memory ran out; release the index in either case. */
bool hprof_addresses_index(struct hprof_addresses *index, const uint64_t *ids, uint32_t count);
void hprof_addresses_release(struct hprof_addresses *index);

/* The object with this id, or NO_ID. */
uint32_t hprof_addresses_find(const struct hprof_addresses *index, uint64_t id);

/* Prepares for finding the `count` ids in turn, by loading what some of the next will need. */
void hprof_addresses_prefetch(const struct hprof_addresses *index, const uint64_t *ids,
                              size_t count);

#endif
