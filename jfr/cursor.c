#include "jfr/cursor.h"

#include <limits.h>
#include <string.h>

#include "jfr/block.h"

#define MAX_UNIT_SIZE 3 /* of one UTF-16 unit in modified UTF-8 */

uint64_t jfr_cursor_big_endian(struct jfr_cursor *cursor, size_t size)
{
    uint64_t value = 0;

    for (size_t i = 0; i < size; i++) {
        value = value << CHAR_BIT | jfr_cursor_byte(cursor);
    }
    return value;
}

/* Stack traces are most of a chunk's pools, and they are runs of integers: take them by blocks. */
void jfr_cursor_skip_integers(struct jfr_cursor *cursor, size_t count)
{
    while (count > 0 && !cursor->failed) {
        uint64_t ends =
            jfr_cursor_left(cursor) >= JFR_BLOCK_SIZE ? jfr_block_ends(cursor->next) : 0;
        size_t found = (size_t)__builtin_popcountll(ends);
        if (found == 0) {
            jfr_cursor_integer(cursor);
            count--;
        } else if (found <= count) {
            cursor->next += JFR_BLOCK_SIZE - __builtin_clzll(ends);
            count -= found;
        } else {
            while (--count > 0) {
                ends &= ends - 1;
            }
            cursor->next += __builtin_ctzll(ends) + 1;
        }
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
