/* What a number measures, and how it is written for people and read from them. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_MICROSECOND INT64_C(1000)
#define NS_PER_MILLISECOND INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

enum unit {
    UNIT_TEXT,        /* words; cut at the end if the terminal is too narrow */
    UNIT_NAME,        /* a method, class or path; shortened from the start */
    UNIT_DRAWING,     /* text that is never shortened */
    UNIT_COUNT,       /* 12,345 */
    UNIT_NANOSECONDS, /* 1.25 ms */
    UNIT_BYTES,       /* 12.3 MB, in powers of 1000 */
    UNIT_PERCENT,     /* 0 to 100 */
    UNIT_NUMBER,      /* a fraction without a unit */
    UNIT_ID,          /* a whole number without separators, such as a pid */
    UNIT_OFFSET,      /* nanoseconds since the input's start, as a window takes them: 12.345s */
    UNIT_BOOLEAN,
    UNIT_BAR, /* 0 to 1, drawn as a bar */
};

struct quantity_text {
    char text[48];
};

/* For use in place: printf("%s", quantity_format(size, UNIT_BYTES).text). NAN gives "-". */
struct quantity_text quantity_format(double value, enum unit unit);

/* The ending of a noun that follows this count: "" after 1, else "s". */
static inline const char *plural_s(double count)
{
    return count >= 0.5 && count < 1.5 ? "" : "s";
}

/* An epoch time as 2024-01-16T18:08:55Z. */
struct quantity_text timestamp_format(int64_t epoch_ns);

/* Reads a number that is not negative, with a suffix of its unit in any letter case: ns, us, ms, s,
 * m, h or d (seconds without one); B, kB, MB, GB, KiB, MiB or GiB; k or M for a count; an optional
 * %. A decimal comma is taken unless three digits follow it. A time may start with whole days,
 * hours and minutes, as 1h30m5s does. False if `text` is anything else. */
bool quantity_parse(const char *text, enum unit unit, double *value);

#endif
