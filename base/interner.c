#include "base/interner.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_SLOT_COUNT = 64
};

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

struct interner_slot {
    uint32_t hash;
    uint32_t id_plus_one; /* 0 if the slot is free */
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * HASH_MULTIPLIER;
    return hash ^ (hash >> 32);
}

static uint32_t hash_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t hash = size;
    uint64_t word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; size > 0; size--) {
        word = word << 8 | *bytes++;
    }
    return (uint32_t)mix(mix(hash, word), 0);
}

/* The slot that holds the key, or the free one where it belongs. */
static struct interner_slot *find_slot(const struct interner *set, const void *key, size_t size,
                                       uint32_t hash)
{
    size_t mask = set->slot_count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        struct interner_slot *slot = &set->slots[i];
        if (!slot->id_plus_one) {
            return slot;
        }
        if (slot->hash == hash) {
            const struct interned *known = &set->keys.items[slot->id_plus_one - 1];
            if (known->size == size && (size == 0 || memcmp(known->bytes, key, size) == 0)) {
                return slot;
            }
        }
    }
}

static bool grow(struct interner *set)
{
    size_t count = set->slot_count ? set->slot_count * 2 : FIRST_SLOT_COUNT;
    struct interner_slot *slots = calloc(count, sizeof *slots);
    if (!slots) {
        return false;
    }
    for (size_t i = 0; i < set->slot_count; i++) {
        if (set->slots[i].id_plus_one) {
            size_t target = set->slots[i].hash & (count - 1);
            while (slots[target].id_plus_one) {
                target = (target + 1) & (count - 1);
            }
            slots[target] = set->slots[i];
        }
    }
    free(set->slots);
    set->slots = slots;
    set->slot_count = count;
    return true;
}

uint32_t interner_add(struct interner *set, const void *key, size_t size)
{
    if (size >= UINT32_MAX || set->keys.count >= INT32_MAX ||
        (set->keys.count >= set->slot_count / 2 && !grow(set))) {
        return NO_ID;
    }
    uint32_t hash = hash_bytes(key, size);
    struct interner_slot *slot = find_slot(set, key, size, hash);
    if (!slot->id_plus_one) {
        char *copy = ARENA_NEW(&set->storage, char, size + 1);
        if (!copy || !ARRAY_APPEND(&set->keys, (struct interned){copy, (uint32_t)size})) {
            return NO_ID;
        }
        if (size > 0) {
            memcpy(copy, key, size);
        }
        *slot = (struct interner_slot){hash, (uint32_t)set->keys.count};
    }
    return slot->id_plus_one - 1;
}

uint32_t interner_find(const struct interner *set, const void *key, size_t size)
{
    return set->slots ? find_slot(set, key, size, hash_bytes(key, size))->id_plus_one - 1 : NO_ID;
}

void interner_release(struct interner *set)
{
    free(set->keys.items);
    free(set->slots);
    arena_release(&set->storage);
    *set = (struct interner){0};
}
