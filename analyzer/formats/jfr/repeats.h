/*
 * For commands that need no times: counts the events that repeat an earlier one's bytes, apart from
 * their time. It is a cache of limited size, so a repeat that it has forgotten is a sample again.
 */
#ifndef ANALYZER_FORMATS_JFR_REPEATS_H
#define ANALYZER_FORMATS_JFR_REPEATS_H

#include "analyzer/formats/jfr/raw_samples.h"

#define REPEAT_KEY_BYTES 16

struct repeat_key {
    uint64_t bytes[REPEAT_KEY_BYTES / sizeof(uint64_t)]; /* filled up with zeros */
    uint64_t period_and_size;                            /* never 0 */
};

struct repeat {
    struct repeat_key key;
    uint32_t sample;
    uint32_t count; /* of the repeats that the sample does not have yet */
};

/* A key is in one of two places, which share a line of the processor's cache. */
struct repeat_pair {
    struct repeat newer;
    struct repeat older;
};

/* Starts zeroed. */
struct repeats {
    struct repeat_pair *pairs;
    size_t pair_count;
    size_t room; /* for new keys; at 0 it is time for repeats_grow */
    unsigned shift;
    struct raw_samples *samples;
};

/* Replaces the cache by a larger, empty one. False if memory ran out. */
bool repeats_grow(struct repeats *repeats, struct raw_samples *samples, size_t chunk_size);

/* Where the key belongs. */
static inline struct repeat_pair *repeats_pair(const struct repeats *repeats, struct repeat_key key)
{
    /* Any large odd numbers will do: keys that collide are only merged less often. */
    const uint64_t multipliers[] = {0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9};
    uint64_t sum =
        key.bytes[0] * multipliers[0] + key.bytes[1] * multipliers[1] + key.period_and_size;

    return &repeats->pairs[(sum ^ sum >> 32) * multipliers[2] >> repeats->shift];
}

static inline bool repeat_has_key(const struct repeat *repeat, const struct repeat_key *key)
{
    return ((repeat->key.bytes[0] ^ key->bytes[0]) | (repeat->key.bytes[1] ^ key->bytes[1]) |
            (repeat->key.period_and_size ^ key->period_and_size)) == 0;
}

/* Counts one more repeat, or returns false if the key is not known. */
static inline bool repeats_count(struct repeat_pair *pair, const struct repeat_key *key)
{
    struct repeat *repeat = repeat_has_key(&pair->older, key) ? &pair->older : &pair->newer;

    if (!repeat_has_key(repeat, key) || repeat->count == INT32_MAX) {
        return false;
    }
    repeat->count++;
    return true;
}

/* Notes that the last of the samples has this key. */
void repeats_note(struct repeats *repeats, struct repeat_pair *pair, const struct repeat_key *key);

/* Gives the samples their counts, and frees the cache. */
void repeats_finish(struct repeats *repeats);

#endif
