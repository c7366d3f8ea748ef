/* Numbers 64-bit keys in the order in which they come, and finds them again. */
#ifndef BASE_KEY_INDEX_H
#define BASE_KEY_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_POSITION UINT32_MAX

struct key_slot {
    uint64_t key;
    uint32_t position_plus_one; /* 0 in a free slot */
    uint32_t value;             /* see key_index_set_value */
};

/* All zeros is an empty index. */
struct key_index {
    struct key_slot *slots;
    size_t capacity; /* a power of two */
    size_t count;
    uint64_t multiplier; /* random, so that no file can be made to collide */
    unsigned shift;
};

static inline uint64_t key_of_pair(uint32_t first, uint32_t second)
{
    return (uint64_t)first << 32 | second;
}

/* Where the search for a key starts. */
static inline size_t key_index_home(const struct key_index *index, uint64_t key)
{
    uint64_t mixed = key * index->multiplier;

    return ((mixed ^ mixed >> 32) * index->multiplier) >> index->shift;
}

/* How many keys ahead a loop over a large index should call key_index_prefetch. */
#define KEY_PREFETCH_DISTANCE 16

/* Starts to load the key's slot into the processor's cache. Unless it is inlined at once, gcc finds
 * that it has no effect, and drops the call. */
__attribute__((always_inline)) static inline void key_index_prefetch(const struct key_index *index,
                                                                     uint64_t key)
{
    if (index->slots) {
        __builtin_prefetch(&index->slots[key_index_home(index, key)]);
    }
}

/* Returns the slot that has the key, or else the free one where it belongs. */
static inline struct key_slot *key_index_slot(const struct key_index *index, uint64_t key)
{
    size_t at = key_index_home(index, key);

    while (index->slots[at].position_plus_one != 0 && index->slots[at].key != key) {
        at = (at + 1) & (index->capacity - 1);
    }
    return &index->slots[at];
}

/* Returns NO_POSITION for an unknown key. */
static inline uint32_t key_index_find(const struct key_index *index, uint64_t key)
{
    return index->count ? key_index_slot(index, key)->position_plus_one - 1 : NO_POSITION;
}

/*
 * Gives a new key the next position, counting from 0, and returns the key's position.
 * Returns NO_POSITION if memory runs out.
 */
uint32_t key_index_add(struct key_index *index, uint64_t key);

/* Makes room for `count` keys in all. False if memory ran out. */
bool key_index_reserve(struct key_index *index, size_t count);

/* Adds the key if it is new, and keeps a value with it. False if memory runs out. */
bool key_index_set_value(struct key_index *index, uint64_t key, uint32_t value);

/* Returns NO_POSITION for an unknown key. */
static inline uint32_t key_index_value(const struct key_index *index, uint64_t key)
{
    const struct key_slot *slot = index->count ? key_index_slot(index, key) : NULL;
    return slot && slot->position_plus_one ? slot->value : NO_POSITION;
}

/* Forgets the keys, and keeps the memory. */
void key_index_clear(struct key_index *index);

void key_index_release(struct key_index *index);

#endif
