#include "base/utf8.h"

#include <stdint.h>
#include <string.h>

static const char REPLACEMENT[] = "\xef\xbf\xbd";

enum {
    REPLACEMENT_SIZE = sizeof REPLACEMENT - 1,
    FIRST_SURROGATE = 0xd800,
    FIRST_LOW_SURROGATE = 0xdc00,
    LAST_SURROGATE = 0xdfff,
    SURROGATE_RANGE = 0x400,
    REPLACEMENT_CODE = 0xfffd,
    FIRST_SUPPLEMENTARY = 0x10000,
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

static size_t put_character(uint32_t code, char *out)
{
    static const unsigned char leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = (size_t)1 + (code >= 0x80) + (code >= 0x800) + (code >= FIRST_SUPPLEMENTARY);
    for (size_t i = size - 1; i > 0; i--, code >>= 6) {
        out[i] = (char)(0x80 | (code & 0x3f));
    }
    out[0] = (char)(leads[size] | code);
    return size;
}

/* The unit at `offset`, in the order that the mark gives; 0 past the end. */
static uint32_t utf16_unit(const uint8_t *bytes, size_t size, size_t offset)
{
    size_t high = bytes[0] == 0xff;
    return offset + 2 <= size ? (uint32_t)bytes[offset + high] << 8 | bytes[offset + 1 - high] : 0;
}

size_t utf8_from_utf16(const uint8_t *bytes, size_t size, char *out)
{
    size_t written = 0;
    for (size_t at = 2; at + 2 <= size; at += 2) {
        uint32_t code = utf16_unit(bytes, size, at);
        uint32_t high = code - FIRST_SURROGATE;
        uint32_t low = utf16_unit(bytes, size, at + 2) - FIRST_LOW_SURROGATE;
        if (high < SURROGATE_RANGE && low < SURROGATE_RANGE) {
            code = FIRST_SUPPLEMENTARY + high * SURROGATE_RANGE + low;
            at += 2;
        } else if (high < 2 * SURROGATE_RANGE) {
            code = REPLACEMENT_CODE;
        }
        written += put_character(code, out + written);
    }
    return written;
}
