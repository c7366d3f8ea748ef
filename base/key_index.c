#include "base/key_index.h"

#include <stdlib.h>

#define GOLDEN_RATIO 0x9e3779b97f4a7c15u
#define GROWTH 4
#define FIRST_CAPACITY 16
#define MAX_CAPACITY ((size_t)1 << 31)

static bool grow(struct key_index *index)
{
    struct key_index grown = *index;

    grown.capacity = index->capacity ? index->capacity * GROWTH : FIRST_CAPACITY;
    grown.shift = (unsigned)__builtin_clzll(grown.capacity) + 1;
    if (grown.capacity > MAX_CAPACITY) {
        return false;
    }
    grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
    if (!grown.slots) {
        return false;
    }
    if (grown.multiplier == 0) {
        /* Address space layout randomisation supplies the chance. */
        grown.multiplier = ((uintptr_t)grown.slots * GOLDEN_RATIO) | 1;
    }
    for (size_t i = 0; i < index->capacity; i++) {
        if (index->slots[i].position_plus_one != 0) {
            *key_index_slot(&grown, index->slots[i].key) = index->slots[i];
        }
    }
    free(index->slots);
    *index = grown;
    return true;
}

uint32_t key_index_add(struct key_index *index, uint64_t key)
{
    if (index->count >= index->capacity - index->capacity / 4 && !grow(index)) {
        return NO_POSITION;
    }
    struct key_slot *slot = key_index_slot(index, key);
    if (slot->position_plus_one == 0) {
        slot->key = key;
        slot->position_plus_one = (uint32_t)++index->count;
    }
    return slot->position_plus_one - 1;
}

void key_index_release(struct key_index *index)
{
    free(index->slots);
    *index = (struct key_index){0};
}
