/* For commands that need no times: finds an earlier sample with the same stack and labels. */
#ifndef ANALYZER_FORMATS_JFR_REPEATS_H
#define ANALYZER_FORMATS_JFR_REPEATS_H

#include "base/array.h"
#include "base/key_index.h"

#define REPEAT_KEY_SIZE 6
#define NO_SAMPLE SIZE_MAX

struct repeat {
    uint64_t key[REPEAT_KEY_SIZE];
    size_t sample;
};

/* Starts zeroed. */
struct repeats {
    struct key_index hashes;
    ARRAY(struct repeat) known;
};

/*
 * Returns the sample that has this key. If there is none it returns NO_SAMPLE, and notes that
 * `next_sample` has it, while the table has room.
 */
size_t repeats_find(struct repeats *repeats, const uint64_t *key, size_t next_sample);

void repeats_release(struct repeats *repeats);

#endif
