#include "analyzer/formats/jfr/repeats.h"

#include <stdlib.h>
#include <string.h>

#define MAX_KNOWN 100000

/* Any large odd numbers will do. A hash collision is harmless: the two samples are just not
 * merged. */
static const uint64_t MULTIPLIERS[REPEAT_KEY_SIZE] = {0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f,
                                                      0x165667b19e3779f9, 0x85ebca77c2b2ae63,
                                                      0x27d4eb2f165667c5, 0xd6e8feb86659fd93};

size_t repeats_find(struct repeats *repeats, const uint64_t *key, size_t next_sample)
{
    uint64_t hash = 0;

#pragma GCC unroll 6
    for (size_t i = 0; i < REPEAT_KEY_SIZE; i++) {
        hash += key[i] * MULTIPLIERS[i];
    }
    uint32_t position = key_index_find(&repeats->hashes, hash);
    if (position != NO_POSITION) {
        const struct repeat *known = &repeats->known.items[position];
#pragma GCC unroll 6
        for (size_t i = 0; i < REPEAT_KEY_SIZE; i++) {
            if (known->key[i] != key[i]) {
                return NO_SAMPLE;
            }
        }
        return known->sample;
    }
    if (repeats->known.count < MAX_KNOWN &&
        ARRAY_RESERVE(&repeats->known, repeats->known.count + 1) &&
        key_index_add(&repeats->hashes, hash) != NO_POSITION) {
        struct repeat *added = &repeats->known.items[repeats->known.count++];
        memcpy(added->key, key, sizeof(added->key));
        added->sample = next_sample;
    }
    return NO_SAMPLE;
}

void repeats_release(struct repeats *repeats)
{
    key_index_release(&repeats->hashes);
    free(repeats->known.items);
}
