/* A chunk's constant pools: an index of where each constant is. Nothing is decoded until asked. */
#ifndef JFR_POOL_H
#define JFR_POOL_H

#include "base/array.h"
#include "jfr/metadata.h"

struct jfr_constant {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t memo; /* the caller's, to remember what it made of the constant; starts as 0 */
};

/* All zeros is an empty pool. */
struct jfr_pool {
    struct key_index keys;
    ARRAY(struct jfr_constant) constants; /* by the position of the key */
};

/*
 * Adds the constants in the body of a checkpoint record to `pools`, which has a pool for each of
 * the metadata's types. A key keeps the first value that it was given. The pools point into the
 * record. If the record is damaged, `body` fails and the constants before the damage are kept.
 * Returns false if memory runs out.
 */
bool jfr_pools_add(struct jfr_pool *pools, const struct jfr_metadata *metadata,
                   struct jfr_cursor *body);

/* Returns NULL for an unknown key. */
static inline struct jfr_constant *jfr_pool_find(const struct jfr_pool *pool, uint64_t key)
{
    uint32_t position = key_index_find(&pool->keys, key);

    return position == NO_POSITION ? NULL : &pool->constants.items[position];
}

void jfr_pool_release(struct jfr_pool *pool);

#endif
