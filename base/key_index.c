#include "base/key_index.h"

#include "base/large_pages.h"

#include <stdlib.h>
#include <string.h>

#define GOLDEN_RATIO 0x9e3779b97f4a7c15u
#define GROWTH 4
#define FIRST_CAPACITY 16
#define MAX_CAPACITY ((size_t)1 << 31)

static size_t max_count(size_t capacity)
{
    return capacity - capacity / 4;
}

static bool grow(struct key_index *index, size_t count)
{
    struct key_index grown = *index;

    grown.capacity = index->capacity ? index->capacity * GROWTH : FIRST_CAPACITY;
    while (max_count(grown.capacity) < count && grown.capacity < MAX_CAPACITY) {
        grown.capacity *= 2;
    }
    grown.shift = (unsigned)__builtin_clzll(grown.capacity) + 1;
    if (grown.capacity > MAX_CAPACITY) {
        return false;
    }
    grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
    if (!grown.slots) {
        return false;
    }
    large_pages_advise(grown.slots, grown.capacity * sizeof(*grown.slots));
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

bool key_index_reserve(struct key_index *index, size_t count)
{
    return count <= max_count(index->capacity) || grow(index, count);
}

uint32_t key_index_add(struct key_index *index, uint64_t key)
{
    if (!key_index_reserve(index, index->count + 1)) {
        return NO_POSITION;
    }
    struct key_slot *slot = key_index_slot(index, key);
    if (slot->position_plus_one == 0) {
        slot->key = key;
        slot->position_plus_one = (uint32_t)++index->count;
    }
    return slot->position_plus_one - 1;
}

bool key_index_set_value(struct key_index *index, uint64_t key, uint32_t value)
{
    bool is_added = key_index_add(index, key) != NO_POSITION;
    if (is_added) {
        key_index_slot(index, key)->value = value;
    }
    return is_added;
}

void key_index_clear(struct key_index *index)
{
    if (index->count > 0) {
        memset(index->slots, 0, index->capacity * sizeof *index->slots);
        index->count = 0;
    }
}

void key_index_release(struct key_index *index)
{
    free(index->slots);
    *index = (struct key_index){0};
}
