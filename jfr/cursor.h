/* Reads the format's integers and strings from a range of bytes. */
#ifndef JFR_CURSOR_H
#define JFR_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "jfr/layout.h"

/* A read past `end` sets `failed`, and it and all later reads give 0: check once, at the end. */
struct jfr_cursor {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
};

static inline size_t jfr_cursor_left(const struct jfr_cursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

static inline void jfr_cursor_fail(struct jfr_cursor *cursor)
{
    cursor->next = cursor->end;
    cursor->failed = true;
}

static inline uint8_t jfr_cursor_byte(struct jfr_cursor *cursor)
{
    if (cursor->next == cursor->end) {
        cursor->failed = true;
        return 0;
    }
    return *cursor->next++;
}

__attribute__((always_inline)) static inline uint64_t jfr_cursor_integer(struct jfr_cursor *cursor)
{
    const unsigned last_shift = JFR_INTEGER_BITS * (JFR_INTEGER_MAX_SIZE - 1);
    uint64_t value = 0;

    if (cursor->next < cursor->end && *cursor->next < JFR_INTEGER_MORE) {
        return *cursor->next++;
    }
#pragma GCC unroll 8
    for (unsigned shift = 0; shift < last_shift; shift += JFR_INTEGER_BITS) {
        uint64_t byte = jfr_cursor_byte(cursor);
        if (byte < JFR_INTEGER_MORE) {
            return value | byte << shift;
        }
        value |= (byte - JFR_INTEGER_MORE) << shift;
    }
    return value | (uint64_t)jfr_cursor_byte(cursor) << last_shift;
}

/* Reads how many things follow. As each takes a byte or more, a count past the end fails. */
static inline size_t jfr_cursor_count(struct jfr_cursor *cursor)
{
    uint64_t count = jfr_cursor_integer(cursor);

    if (count > jfr_cursor_left(cursor)) {
        jfr_cursor_fail(cursor);
        return 0;
    }
    return count;
}

/*
 * Reads the size and the type id that start every record, gives the rest of the record in `body`
 * and moves past it. Returns false, and does not move, if no whole record is next.
 */
static inline bool jfr_cursor_record(struct jfr_cursor *cursor, uint64_t *type_id,
                                     struct jfr_cursor *body)
{
    *body = *cursor;
    uint64_t size = jfr_cursor_integer(body);
    *type_id = jfr_cursor_integer(body);
    if (body->failed || size > jfr_cursor_left(cursor) ||
        size < (size_t)(body->next - cursor->next)) {
        return false;
    }
    cursor->next += size;
    body->end = cursor->next;
    return true;
}

/* Reads a big-endian number of 1 to 8 bytes. */
uint64_t jfr_cursor_big_endian(struct jfr_cursor *cursor, size_t size);

void jfr_cursor_skip_integers(struct jfr_cursor *cursor, size_t count);
void jfr_cursor_skip_string(struct jfr_cursor *cursor);

/*
 * Copies a string into `out`, cut to fit `capacity` (at least 1) with its NUL, and returns its
 * length. The text is UTF-8 or the JVM's modified UTF-8, and is not validated. A null string, and
 * one that is only a key to a pool, are empty.
 */
size_t jfr_cursor_peek_string(struct jfr_cursor at, char *out, size_t capacity);

#endif
