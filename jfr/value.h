/*
 * Reads events and constants by the names of their fields. Whatever is absent, null or damaged is a
 * value without a type, and so is each of its members: a chain of calls needs no check in between.
 */
#ifndef JFR_VALUE_H
#define JFR_VALUE_H

#include "jfr/chunk.h"

/* Valid while its chunk is open. */
struct jfr_value {
    const struct jfr_chunk *chunk;
    const struct jfr_type *type;   /* NULL if there is no value */
    const struct jfr_field *field; /* that holds it; NULL for an event */
    struct jfr_constant *constant; /* that it is; NULL unless it came from a pool */
    struct jfr_cursor bytes;
};

/* Returns the constant that a key in a pooled field stands for. `field` may be NULL. */
struct jfr_value jfr_value_of_key(const struct jfr_chunk *chunk, const struct jfr_field *field,
                                  uint64_t key);

/* Returns a struct's member, from its pool if it is pooled. An array is no value. */
struct jfr_value jfr_value_member(struct jfr_value value, const char *name);

/*
 * Returns the first element of a struct's array of structs, and their number in `count`. The bytes
 * run on through the other elements.
 */
struct jfr_value jfr_value_array(struct jfr_value value, const char *name, size_t *count);

/* These read a struct's member, and return `fallback` if it is absent or no number. */
int64_t jfr_value_integer(struct jfr_value value, const char *name, int64_t fallback);
double jfr_value_real(struct jfr_value value, const char *name, double fallback);
int64_t jfr_value_span_ns(struct jfr_value value, const char *name, int64_t fallback);
int64_t jfr_value_time_ns(struct jfr_value value, const char *name, int64_t fallback);

/* When an event ended, rounded as the JDK's reader does it; 0 if it has no time. */
int64_t jfr_value_end_ns(struct jfr_value event);

/*
 * Copies a string as jfr_cursor_peek_string does. It also takes a pooled string, and a struct that
 * only wraps one, such as a symbol or a GC cause. Any other value is empty.
 */
size_t jfr_value_text(struct jfr_value value, char *out, size_t capacity);

#endif
