/*
 * Takes words and numbers off the front of a piece of a line. A function that returns false leaves
 * the piece as it was. A decimal mark is a point or, as the JVM's locale may have it, a comma.
 */
#ifndef ANALYZER_FORMATS_GCLOG_SCAN_H
#define ANALYZER_FORMATS_GCLOG_SCAN_H

#include <string.h>

#include "analyzer/formats/gclog/gclog.h"
#include "base/units.h"

/* No size or time span is larger, so that sums of a few cannot overflow. It is 9 years. */
#define SCAN_MAX_AMOUNT ((int64_t)1 << 58)

struct scan {
    const char *next;
    const char *end;
};

static inline size_t scan_left(struct scan scan)
{
    return (size_t)(scan.end - scan.next);
}

/* Returns NUL at the end. */
static inline char scan_peek(struct scan scan)
{
    return (char)(scan.next < scan.end ? *scan.next : '\0');
}

static inline bool scan_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool scan_starts(struct scan scan, const char *word)
{
    return scan_left(scan) >= strlen(word) && memcmp(scan.next, word, strlen(word)) == 0;
}

static inline bool scan_equals(struct scan scan, const char *word)
{
    return scan_left(scan) == strlen(word) && scan_starts(scan, word);
}

static inline bool scan_ends(struct scan scan, const char *word)
{
    return scan_left(scan) >= strlen(word) &&
           memcmp(scan.end - strlen(word), word, strlen(word)) == 0;
}

static inline bool scan_word(struct scan *scan, const char *word)
{
    bool matches = scan_starts(*scan, word);

    scan->next += matches ? strlen(word) : 0;
    return matches;
}

static inline bool scan_contains(struct scan scan, const char *word)
{
    return memmem(scan.next, scan_left(scan), word, strlen(word)) != NULL;
}

static inline void scan_spaces(struct scan *scan)
{
    while (scan_peek(*scan) == ' ') {
        scan->next++;
    }
}

/* Moves to just after the first place where `word` is. */
bool scan_past(struct scan *scan, const char *word);

/* Reads a number, with a fraction or without, and multiplies it by `unit`. */
bool scan_number(struct scan *scan, int64_t unit, int64_t *value);

/* Reads "1.5ms", "0.25 secs", "100 ns" and the like. */
bool scan_duration(struct scan *scan, int64_t *ns);

/* Reads "12K", "1.5G" and the like. */
bool scan_size(struct scan *scan, int64_t *bytes);

/* Reads "9M->3M(20M)", "9M(20M)->3M(20M)", "9M->3M", "9M(45%)->3M(15%)" or "9M(20M)". */
bool scan_space(struct scan *scan, struct gclog_space *space);

/* Reads "2024-01-31T12:00:00.123+0100" as nanoseconds since the epoch. */
bool scan_date(struct scan *scan, int64_t *epoch_ns);

/* Reads a text in parentheses, which may nest, and gives it without them. */
bool scan_group(struct scan *scan, struct scan *inside);

/* Copies the piece without trailing spaces, cut to fit `capacity` with its NUL. */
void scan_copy(struct scan scan, char *out, size_t capacity);

#endif
