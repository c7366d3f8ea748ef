/*
 * Splits a text such as "1.5 ms" into a number and a unit, for the agent's options and the
 * analyzer's flags. It needs neither libm nor the locale.
 *
 * Each caller brings its own suffixes, as the two differ: "mb" is 2^20 bytes in the agent, as in
 * the JVM's own flags, and 10^6 bytes in the analyzer, which prints sizes in powers of 1000.
 */
#ifndef BASE_QUANTITY_READER_H
#define BASE_QUANTITY_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A table of these ends with a NULL name. */
struct unit_suffix {
    const char *name;
    int64_t factor;
};

/* The number is `digits` / `divisor`: "1.25" is 125 / 100. */
struct written_quantity {
    long double digits;
    long double divisor;
    size_t number_length; /* in characters */
    char decimal_mark;    /* '.', ',' or 0 */
    size_t decimal_count;
    const char *suffix; /* the rest of the text, after any spaces */
    int64_t factor;     /* of the suffix, in any letter case; 0 if the table lacks it */
};

/* Returns false unless `text` starts with a number: digits, with at most one decimal mark. */
bool quantity_read(const char *text, const struct unit_suffix *suffixes,
                   struct written_quantity *quantity);

#endif
