#include "base/interner.h"

#include "base/large_pages.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_SLOT_COUNT = 64,
    CACHE_LINE_SIZE = 64,
    GROUP_SIZE = 32, /* of keys whose memory is loaded at the same time */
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
    if (size >= 4 * sizeof word) { /* two chains of multiplications run side by side */
        uint64_t other = 0;
        for (; size >= 2 * sizeof word; bytes += 2 * sizeof word, size -= 2 * sizeof word) {
            memcpy(&word, bytes, sizeof word);
            hash = mix(hash, word);
            memcpy(&word, bytes + sizeof word, sizeof word);
            other = mix(other, word);
        }
        hash = mix(mix(hash, 0), other);
    }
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
    large_pages_advise(slots, count * sizeof *slots);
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

static uint32_t add_hashed(struct interner *set, const void *key, size_t size, uint32_t hash)
{
    if (size >= UINT32_MAX || set->keys.count >= INT32_MAX ||
        (set->keys.count >= set->slot_count / 2 && !grow(set))) {
        return NO_ID;
    }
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

uint32_t interner_add(struct interner *set, const void *key, size_t size)
{
    return add_hashed(set, key, size, hash_bytes(key, size));
}

/* Starts to load what adding keys with these hashes will read: slots, then keys, then bytes. */
static void prefetch(const struct interner *set, const uint32_t *hashes, size_t count)
{
    const struct interned *known[GROUP_SIZE];
    size_t known_count = 0;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&set->slots[hashes[i] & (set->slot_count - 1)]);
    }
    for (size_t i = 0; i < count; i++) {
        const struct interner_slot *slot = &set->slots[hashes[i] & (set->slot_count - 1)];
        if (slot->hash == hashes[i] && slot->id_plus_one) {
            known[known_count] = &set->keys.items[slot->id_plus_one - 1];
            __builtin_prefetch(known[known_count++]);
        }
    }
    for (size_t i = 0; i < known_count; i++) {
        for (size_t at = 0; at < known[i]->size; at += CACHE_LINE_SIZE) {
            __builtin_prefetch((const char *)known[i]->bytes + at);
        }
    }
}

void interner_add_all(struct interner *set, const struct interned *keys, size_t count,
                      uint32_t *ids)
{
    for (size_t first = 0; first < count; first += GROUP_SIZE) {
        size_t end = first + GROUP_SIZE < count ? first + GROUP_SIZE : count;
        uint32_t hashes[GROUP_SIZE];
        for (size_t i = first; i < end; i++) {
            hashes[i - first] = hash_bytes(keys[i].bytes, keys[i].size);
        }
        if (set->slot_count > 0) {
            prefetch(set, hashes, end - first);
        }
        for (size_t i = first; i < end; i++) {
            ids[i] = add_hashed(set, keys[i].bytes, keys[i].size, hashes[i - first]);
        }
    }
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
