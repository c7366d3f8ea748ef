#include "jfr/cursor.h"

#include <endian.h>
#include <limits.h>
#include <string.h>

#define MAX_UNIT_SIZE 3 /* of one UTF-16 unit in modified UTF-8 */

uint64_t jfr_cursor_big_endian(struct jfr_cursor *cursor, size_t size)
{
    uint64_t value = 0;

    for (size_t i = 0; i < size; i++) {
        value = value << CHAR_BIT | jfr_cursor_byte(cursor);
    }
    return value;
}

/*
 * Stack traces are most of a chunk's pools, and they are runs of integers, so this steps over a
 * word's whole integers at once. Each step starts at an integer's first byte, so it never takes a
 * ninth byte, whose top bit is data, for a byte that continues.
 */
void jfr_cursor_skip_integers(struct jfr_cursor *cursor, size_t count)
{
    const uint64_t low_bits = 0x0101010101010101;
    const unsigned top_bit = sizeof(uint64_t) * CHAR_BIT - 1;

    while (count >= sizeof(uint64_t) && jfr_cursor_left(cursor) >= JFR_INTEGER_MAX_SIZE) {
        uint64_t word;
        memcpy(&word, cursor->next, sizeof(word));
        uint64_t last_bytes = (~le64toh(word) >> JFR_INTEGER_BITS) & low_bits;
        if (last_bytes == 0) {
            cursor->next += JFR_INTEGER_MAX_SIZE;
            count--;
        } else {
            cursor->next += (top_bit - (unsigned)__builtin_clzll(last_bytes)) / CHAR_BIT + 1;
            count -= (last_bytes * low_bits) >> (top_bit - JFR_INTEGER_BITS);
        }
    }
    for (; count > 0 && !cursor->failed; count--) {
        jfr_cursor_integer(cursor);
    }
}

void jfr_cursor_skip_string(struct jfr_cursor *cursor)
{
    size_t count;

    switch (jfr_cursor_byte(cursor)) {
    case JFR_STRING_NULL:
    case JFR_STRING_EMPTY:
        break;
    case JFR_STRING_POOLED:
        jfr_cursor_integer(cursor);
        break;
    case JFR_STRING_UTF16:
        jfr_cursor_skip_integers(cursor, jfr_cursor_count(cursor));
        break;
    case JFR_STRING_UTF8:
    case JFR_STRING_LATIN1:
        count = jfr_cursor_count(cursor);
        cursor->next += count;
        break;
    default:
        jfr_cursor_fail(cursor);
    }
}

static size_t put_modified_utf8(char *out, uint16_t unit)
{
    if (unit != 0 && unit < 0x80) {
        out[0] = (char)unit;
        return 1;
    }
    if (unit < 0x800) {
        out[0] = (char)(0xc0 | unit >> 6);
        out[1] = (char)(0x80 | (unit & 0x3f));
        return 2;
    }
    out[0] = (char)(0xe0 | unit >> 12);
    out[1] = (char)(0x80 | (unit >> 6 & 0x3f));
    out[2] = (char)(0x80 | (unit & 0x3f));
    return MAX_UNIT_SIZE;
}

size_t jfr_cursor_peek_string(struct jfr_cursor at, char *out, size_t capacity)
{
    struct jfr_cursor *cursor = &at;
    uint8_t tag = jfr_cursor_byte(cursor);
    size_t count = tag >= JFR_STRING_UTF8 ? jfr_cursor_count(cursor) : 0;
    size_t length = 0;

    if (tag == JFR_STRING_UTF8) {
        length = count < capacity ? count : capacity - 1;
        memcpy(out, cursor->next, length);
    } else if (tag == JFR_STRING_UTF16 || tag == JFR_STRING_LATIN1) {
        for (; count > 0 && length + MAX_UNIT_SIZE < capacity; count--) {
            uint64_t unit =
                tag == JFR_STRING_UTF16 ? jfr_cursor_integer(cursor) : jfr_cursor_byte(cursor);
            length += put_modified_utf8(out + length, (uint16_t)unit);
        }
    }
    out[length] = '\0';
    return length;
}
