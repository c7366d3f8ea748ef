/* Finds the position that a 64-bit key was given: type ids and pool keys use all 64 bits. */
#ifndef JFR_KEY_INDEX_H
#define JFR_KEY_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JFR_NO_POSITION UINT32_MAX

struct jfr_key_slot {
    uint64_t key;
    uint32_t position_plus_one; /* 0 in a free slot */
};

/* All zeros is an empty index. */
struct jfr_key_index {
    struct jfr_key_slot *slots;
    size_t capacity; /* a power of two */
    size_t count;
    uint64_t multiplier; /* random, so that no file can be made to collide */
    unsigned shift;
};

/* Returns the slot that has the key, or else the free one where it belongs. */
static inline struct jfr_key_slot *jfr_key_index_slot(const struct jfr_key_index *index,
                                                      uint64_t key)
{
    uint64_t mixed = key * index->multiplier;
    size_t at = ((mixed ^ mixed >> 32) * index->multiplier) >> index->shift;

    while (index->slots[at].position_plus_one != 0 && index->slots[at].key != key) {
        at = (at + 1) & (index->capacity - 1);
    }
    return &index->slots[at];
}

/* Returns JFR_NO_POSITION for an unknown key. */
static inline uint32_t jfr_key_index_find(const struct jfr_key_index *index, uint64_t key)
{
    return index->count ? jfr_key_index_slot(index, key)->position_plus_one - 1 : JFR_NO_POSITION;
}

/*
 * Gives a new key the next position, counting from 0, and returns the key's position.
 * Returns JFR_NO_POSITION if memory runs out.
 */
uint32_t jfr_key_index_add(struct jfr_key_index *index, uint64_t key);

void jfr_key_index_free(struct jfr_key_index *index);

#endif
