#include "base/utf8.h"

#include <stdint.h>
#include <string.h>

static const char REPLACEMENT[] = "\xef\xbf\xbd";

enum {
    REPLACEMENT_SIZE = sizeof REPLACEMENT - 1,
    FIRST_SURROGATE = 0xd800,
    LAST_SURROGATE = 0xdfff,
    LAST_CODE_POINT = 0x10ffff,
};

/* The length of the character that starts at `bytes`, or 0 if there is none. */
static size_t character_size(const unsigned char *bytes, size_t available)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80) {
        return bytes[0] != 0;
    }
    size_t size = (size_t)1 + (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (size == 1 || size > available || bytes[0] >= 0xf8) {
        return 0;
    }
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool is_surrogate = code >= FIRST_SURROGATE && code <= LAST_SURROGATE;
    return code < smallest[size] || code > LAST_CODE_POINT || is_surrogate ? 0 : size;
}

bool utf8_is_valid(const char *bytes, size_t size)
{
    for (size_t at = 0, step; at < size; at += step) {
        step = character_size((const unsigned char *)bytes + at, size - at);
        if (step == 0) {
            return false;
        }
    }
    return true;
}

const char *utf8_copy(struct arena *arena, const char *bytes, size_t size)
{
    char *copy = arena_allocate(arena, size + 1, utf8_is_valid(bytes, size) ? 1 : REPLACEMENT_SIZE);
    if (!copy) {
        return "";
    }
    char *end = copy;
    for (size_t at = 0; at < size;) {
        size_t step = character_size((const unsigned char *)bytes + at, size - at);
        size_t copied = step ? step : REPLACEMENT_SIZE;
        memcpy(end, step ? bytes + at : REPLACEMENT, copied);
        end += copied;
        at += step ? step : 1;
    }
    return copy;
}
