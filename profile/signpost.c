#include "profile/signpost.h"

#include <endian.h>
#include <string.h>
#include <zlib.h>

/* A stored block's type, length and inverted length; the field's tag and length; a mark. */
static const uint8_t HEAD[] = {0,   51,  0,   204, 255, 0xfa, 0x06, 48,
                               'j', 'v', 'm', 'p', 'r', 'o',  'f',  '>'};

/* What follows the head. All numbers are little-endian. */
struct body {
    uint64_t file_start_ns, from_ns, to_ns;
    uint32_t stored_size, size, crc;
    uint32_t own_crc; /* of the numbers before it */
};

_Static_assert(sizeof HEAD + sizeof(struct body) == SIGNPOST_BLOCK_SIZE, "a block has no padding");

static uint32_t own_crc(const struct body *body)
{
    return htole32((uint32_t)crc32(0, (const uint8_t *)body, offsetof(struct body, own_crc)));
}

void signpost_encode(const struct signpost *signpost, uint8_t block[SIGNPOST_BLOCK_SIZE])
{
    struct body body = {.file_start_ns = htole64((uint64_t)signpost->file_start_ns),
                        .from_ns = htole64((uint64_t)signpost->from_ns),
                        .to_ns = htole64((uint64_t)signpost->to_ns),
                        .stored_size = htole32(signpost->stored_size),
                        .size = htole32(signpost->size),
                        .crc = htole32(signpost->crc)};
    body.own_crc = own_crc(&body);
    memcpy(mempcpy(block, HEAD, sizeof HEAD), &body, sizeof body);
}

static bool decode(const uint8_t block[SIGNPOST_BLOCK_SIZE], struct signpost *signpost)
{
    struct body body;
    memcpy(&body, block + sizeof HEAD, sizeof body);
    *signpost = (struct signpost){.file_start_ns = (int64_t)le64toh(body.file_start_ns),
                                  .from_ns = (int64_t)le64toh(body.from_ns),
                                  .to_ns = (int64_t)le64toh(body.to_ns),
                                  .stored_size = le32toh(body.stored_size),
                                  .size = le32toh(body.size),
                                  .crc = le32toh(body.crc)};
    return memcmp(block, HEAD, sizeof HEAD) == 0 && body.own_crc == own_crc(&body);
}

const uint8_t *signpost_find_last(const uint8_t *bytes, size_t size, struct signpost *signpost)
{
    const size_t last = sizeof HEAD - 1;
    for (size_t starts = size < SIGNPOST_BLOCK_SIZE ? 0 : size - SIGNPOST_BLOCK_SIZE + 1;
         starts > 0;) {
        const uint8_t *found = memrchr(bytes + last, HEAD[last], starts);
        if (found && decode(found - last, signpost)) {
            return found - last;
        }
        starts = found ? (size_t)(found - last - bytes) : 0;
    }
    return NULL;
}

bool signpost_matches(const struct signpost *signpost, const uint8_t *value, size_t size)
{
    uint8_t block[SIGNPOST_BLOCK_SIZE];
    signpost_encode(signpost, block);
    return size == SIGNPOST_SIZE && memcmp(block + sizeof block - size, value, size) == 0;
}
