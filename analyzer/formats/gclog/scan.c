#include "analyzer/formats/gclog/scan.h"

#include <time.h>

#define DECIMAL 10
#define MAX_FRACTION_SCALE 1000000000
#define BITS_PER_SIZE_UNIT 10
#define SECONDS_PER_MINUTE 60
#define SECONDS_PER_HOUR 3600
#define FIRST_YEAR 1971
#define LAST_YEAR 2100
#define TM_FIRST_YEAR 1900

/* Several run for each line, and inlined they keep their state in registers. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

struct decimal {
    int64_t whole;
    int64_t fraction; /* of `scale` */
    int64_t scale;
};

bool scan_past(struct scan *scan, const char *word)
{
    const char *found = memmem(scan->next, scan_left(*scan), word, strlen(word));

    if (found) {
        scan->next = found + strlen(word);
    }
    return found != NULL;
}

ALWAYS_INLINE bool read_decimal(struct scan *scan, struct decimal *decimal)
{
    const char *at = scan->next;

    *decimal = (struct decimal){.scale = 1};
    for (; at < scan->end && scan_is_digit(*at); at++) {
        if (decimal->whole > SCAN_MAX_AMOUNT) {
            return false;
        }
        decimal->whole = decimal->whole * DECIMAL + (*at - '0');
    }
    if (at == scan->next) {
        return false;
    }
    if (scan->end - at > 1 && (*at == '.' || *at == ',') && scan_is_digit(at[1])) {
        for (at++; at < scan->end && scan_is_digit(*at); at++) {
            if (decimal->scale < MAX_FRACTION_SCALE) {
                decimal->fraction = decimal->fraction * DECIMAL + (*at - '0');
                decimal->scale *= DECIMAL;
            }
        }
    }
    scan->next = at;
    return true;
}

/* Moves `scan` to `rest` if the product is in range. */
ALWAYS_INLINE bool multiply(struct scan *scan, struct scan rest, struct decimal decimal,
                            int64_t unit, int64_t *value)
{
    const double half = 0.5;
    int64_t whole;

    if (__builtin_mul_overflow(decimal.whole, unit, &whole) || whole > SCAN_MAX_AMOUNT) {
        return false;
    }
    *value = whole;
    if (decimal.fraction != 0) {
        *value += (int64_t)((double)decimal.fraction * (double)unit / (double)decimal.scale + half);
    }
    scan->next = rest.next;
    return true;
}

bool scan_number(struct scan *scan, int64_t unit, int64_t *value)
{
    struct scan rest = *scan;
    struct decimal decimal;

    return read_decimal(&rest, &decimal) && multiply(scan, rest, decimal, unit, value);
}

bool scan_duration(struct scan *scan, int64_t *ns)
{
    struct scan rest = *scan;
    struct decimal decimal;

    if (!read_decimal(&rest, &decimal)) {
        return false;
    }
    scan_word(&rest, " ");
    if (scan_word(&rest, "ms")) {
        return multiply(scan, rest, decimal, NS_PER_MILLISECOND, ns);
    }
    if (scan_word(&rest, "ns")) {
        return multiply(scan, rest, decimal, 1, ns);
    }
    return (scan_word(&rest, "seconds") || scan_word(&rest, "secs") || scan_word(&rest, "s")) &&
           multiply(scan, rest, decimal, NS_PER_SECOND, ns);
}

bool scan_size(struct scan *scan, int64_t *bytes)
{
    static const char units[] = {'B', 'K', 'M', 'G', 'T'};
    struct scan rest = *scan;
    struct decimal decimal;

    if (!read_decimal(&rest, &decimal)) {
        return false;
    }
    for (size_t i = 0; i < sizeof(units); i++) {
        if (scan_peek(rest) == units[i]) {
            rest.next++;
            return multiply(scan, rest, decimal, (int64_t)1 << (i * BITS_PER_SIZE_UNIT), bytes);
        }
    }
    return false;
}

/* Reads "(20M)" into `committed`, or steps over "(45%)". */
static void read_capacity(struct scan *scan, int64_t *committed)
{
    struct scan rest = *scan;
    int64_t percent;

    if (scan_word(&rest, "(") &&
        (scan_size(&rest, committed) ||
         (scan_number(&rest, 1, &percent) && scan_word(&rest, "%"))) &&
        scan_word(&rest, ")")) {
        *scan = rest;
    }
}

bool scan_space(struct scan *scan, struct gclog_space *space)
{
    struct scan rest = *scan;
    struct gclog_space found = {.committed = GCLOG_UNKNOWN};

    if (!scan_size(&rest, &found.before)) {
        return false;
    }
    read_capacity(&rest, &found.committed);
    found.after = found.before;
    if (scan_word(&rest, "->") ? !scan_size(&rest, &found.after)
                               : found.committed == GCLOG_UNKNOWN) {
        return false;
    }
    read_capacity(&rest, &found.committed);
    *space = found;
    scan->next = rest.next;
    return true;
}

/* Reads `count` digits and then `separator`. */
static bool read_digits(struct scan *scan, int count, const char *separator, int *value)
{
    for (*value = 0; count > 0; count--) {
        if (!scan_is_digit(scan_peek(*scan))) {
            return false;
        }
        *value = *value * DECIMAL + (*scan->next++ - '0');
    }
    return scan_word(scan, separator);
}

static bool read_zone(struct scan *scan, int64_t *offset_seconds)
{
    bool is_west = scan_word(scan, "-");
    int hours;
    int minutes;

    if (!(is_west || scan_word(scan, "+")) || !read_digits(scan, 2, "", &hours) ||
        !read_digits(scan, 2, "", &minutes)) {
        return false;
    }
    int seconds = hours * SECONDS_PER_HOUR + minutes * SECONDS_PER_MINUTE;
    *offset_seconds = is_west ? -seconds : seconds;
    return true;
}

/* timegm is slow, and a line is nearly always on the day of the line before. */
static int64_t midnight_seconds(int year, int month, int day)
{
    static _Thread_local struct {
        int year, month, day;
        int64_t seconds;
    } last;

    if (year != last.year || month != last.month || day != last.day) {
        struct tm date = {.tm_year = year - TM_FIRST_YEAR, .tm_mon = month - 1, .tm_mday = day};
        last.year = year;
        last.month = month;
        last.day = day;
        last.seconds = timegm(&date);
    }
    return last.seconds;
}

bool scan_date(struct scan *scan, int64_t *epoch_ns)
{
    struct scan rest = *scan;
    struct tm date;
    int64_t second_ns;
    int64_t offset_seconds;

    if (!read_digits(&rest, 4, "-", &date.tm_year) || !read_digits(&rest, 2, "-", &date.tm_mon) ||
        !read_digits(&rest, 2, "T", &date.tm_mday) || !read_digits(&rest, 2, ":", &date.tm_hour) ||
        !read_digits(&rest, 2, ":", &date.tm_min) ||
        !scan_number(&rest, NS_PER_SECOND, &second_ns) || !read_zone(&rest, &offset_seconds) ||
        date.tm_year < FIRST_YEAR || date.tm_year > LAST_YEAR) {
        return false;
    }
    int64_t seconds = midnight_seconds(date.tm_year, date.tm_mon, date.tm_mday) +
                      (int64_t)date.tm_hour * SECONDS_PER_HOUR +
                      (int64_t)date.tm_min * SECONDS_PER_MINUTE - offset_seconds;
    *epoch_ns = seconds * NS_PER_SECOND + second_ns;
    scan->next = rest.next;
    return true;
}

bool scan_group(struct scan *scan, struct scan *inside)
{
    size_t depth = 0;

    if (scan_peek(*scan) != '(') {
        return false;
    }
    for (const char *at = scan->next; at < scan->end; at++) {
        depth += *at == '(';
        if (*at == ')' && --depth == 0) {
            *inside = (struct scan){scan->next + 1, at};
            scan->next = at + 1;
            return true;
        }
    }
    return false;
}

void scan_copy(struct scan scan, char *out, size_t capacity)
{
    while (scan_ends(scan, " ")) {
        scan.end--;
    }
    size_t length = scan_left(scan) < capacity ? scan_left(scan) : capacity - 1;
    memcpy(out, scan.next, length);
    out[length] = '\0';
}
