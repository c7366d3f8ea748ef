/* Lets a reader step over a large batch's details without inflating them. The details are deflated
 * on their own, and the signpost follows them uncompressed. docs/format.md has the layout. */
#ifndef PROFILE_SIGNPOST_H
#define PROFILE_SIGNPOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SIGNPOST_SIZE = 48,           /* of the value of Profile.signpost */
    SIGNPOST_BLOCK_SIZE = 56,     /* of the stored deflate block that holds that field */
    SIGNPOST_BLOCK_HEAD_SIZE = 5, /* which inflates to nothing */
    MAX_SKIPPABLE_BYTES = 64 << 20,
};

struct signpost {
    int64_t file_start_ns; /* since the epoch */
    int64_t from_ns;       /* the batch's time, counted from the file's start */
    int64_t to_ns;
    uint32_t stored_size; /* of the details in the file; 0 if they are not deflated on their own */
    uint32_t size;        /* of the details once inflated */
    uint32_t crc;         /* of those bytes */
};

void signpost_encode(const struct signpost *signpost, uint8_t block[SIGNPOST_BLOCK_SIZE]);

/* Finds the last signpost that lies whole and undamaged in these bytes of a file. Returns the start
 * of its block, or NULL. */
const uint8_t *signpost_find_last(const uint8_t *bytes, size_t size, struct signpost *signpost);

/* Whether these bytes, the value of a Profile.signpost, are those of `signpost`. */
bool signpost_matches(const struct signpost *signpost, const uint8_t *value, size_t size);

#endif
