#include "base/units.h"

#include "base/array.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum {
    GROUP_DIGITS = 3,
    BAR_WIDTH = 12
};

/* Keeps every parsed quantity, and the sum of two, inside an int64_t. */
#define MAX_QUANTITY 4e18
#define DIGITS "0123456789"

struct suffix {
    enum unit unit;
    bool is_shown; /* chosen when formatting; these are in rising order */
    const char *name;
    double factor;
};

static const struct suffix SUFFIXES[] = {
    {UNIT_NANOSECONDS, true, "ns", 1},
    {UNIT_NANOSECONDS, true, "us", 1e3},
    {UNIT_NANOSECONDS, true, "ms", 1e6},
    {UNIT_NANOSECONDS, true, "s", 1e9},
    {UNIT_NANOSECONDS, false, "", 1e9},
    {UNIT_NANOSECONDS, false, "m", 60e9},
    {UNIT_NANOSECONDS, false, "min", 60e9},
    {UNIT_NANOSECONDS, false, "h", 3600e9},
    {UNIT_NANOSECONDS, false, "d", 86400e9},
    {UNIT_BYTES, true, "B", 1},
    {UNIT_BYTES, true, "kB", 1e3},
    {UNIT_BYTES, true, "MB", 1e6},
    {UNIT_BYTES, true, "GB", 1e9},
    {UNIT_BYTES, true, "TB", 1e12},
    {UNIT_BYTES, false, "", 1},
    {UNIT_BYTES, false, "KiB", 0x1p10},
    {UNIT_BYTES, false, "MiB", 0x1p20},
    {UNIT_BYTES, false, "GiB", 0x1p30},
    {UNIT_COUNT, false, "", 1},
    {UNIT_COUNT, false, "k", 1e3},
    {UNIT_COUNT, false, "M", 1e6},
    {UNIT_PERCENT, false, "", 1},
    {UNIT_PERCENT, false, "%", 1},
    {UNIT_NUMBER, false, "", 1},
    {UNIT_ID, false, "", 1},
};

/* Three significant digits, or as many as the whole part has. */
static int decimals_for(double value)
{
    return (fabs(value) < 99.95) + (fabs(value) < 9.995);
}

static void format_scaled(struct quantity_text *out, double value, enum unit unit)
{
    const struct suffix *best = NULL;
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        const struct suffix *suffix = &SUFFIXES[i];
        if (suffix->unit == unit && suffix->is_shown &&
            (!best || fabs(value) >= suffix->factor * 0.9995)) {
            best = suffix;
        }
    }
    if (value == 0 || !best) {
        snprintf(out->text, sizeof out->text, "0");
        return;
    }
    double scaled = value / best->factor;
    int decimals = best->factor == 1 && fabs(value) >= 1 ? 0 : decimals_for(scaled);
    snprintf(out->text, sizeof out->text, "%.*f %s", decimals, scaled, best->name);
}

static void format_count(struct quantity_text *out, double value)
{
    if ((value != floor(value) && decimals_for(value) > 0) || fabs(value) > MAX_QUANTITY) {
        snprintf(out->text, sizeof out->text, "%.3g", value);
        return;
    }
    char digits[sizeof out->text / 2];
    int length = snprintf(digits, sizeof digits, "%.0f", fabs(value));
    char *end = out->text;
    if (value < 0) {
        *end++ = '-';
    }
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % GROUP_DIGITS == 0) {
            *end++ = ',';
        }
        *end++ = digits[i];
    }
}

static void format_offset(struct quantity_text *out, double value)
{
    snprintf(out->text, sizeof out->text - 1, "%.3f", value / (double)NS_PER_SECOND);
    char *end = strchr(out->text, '\0');
    while (end[-1] == '0') {
        end--;
    }
    end -= end[-1] == '.';
    memcpy(end, "s", sizeof "s");
}

struct quantity_text quantity_format(double value, enum unit unit)
{
    struct quantity_text out = {{0}};
    if (!isfinite(value)) {
        out.text[0] = '-';
    } else if (unit == UNIT_NANOSECONDS || unit == UNIT_BYTES) {
        format_scaled(&out, value, unit);
    } else if (unit == UNIT_COUNT) {
        format_count(&out, value);
    } else if (unit == UNIT_OFFSET) {
        format_offset(&out, value);
    } else if (unit == UNIT_PERCENT) {
        snprintf(out.text, sizeof out.text, "%.*f%%", fabs(value) < 999.95, value);
    } else if (unit == UNIT_BOOLEAN) {
        snprintf(out.text, sizeof out.text, "%s", value != 0 ? "yes" : "no");
    } else if (unit == UNIT_BAR) {
        memset(out.text, '#', (size_t)ceil(fmax(0, fmin(1, value)) * BAR_WIDTH));
    } else {
        snprintf(out.text, sizeof out.text, "%.*f", unit == UNIT_ID ? 0 : decimals_for(value),
                 value);
    }
    return out;
}

struct quantity_text timestamp_format(int64_t epoch_ns)
{
    struct quantity_text out = {"-"};
    time_t seconds = (time_t)(epoch_ns / NS_PER_SECOND);
    struct tm parts;
    if (gmtime_r(&seconds, &parts)) {
        strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    }
    return out;
}

/* Reads digits with at most one decimal mark, and returns what follows them; NULL if it cannot. */
static const char *parse_number(const char *text, double *number)
{
    size_t whole = strspn(text, DIGITS);
    size_t length = whole;
    bool has_mark = text[whole] == '.' || text[whole] == ',';
    size_t decimals = has_mark ? strspn(text + whole + 1, DIGITS) : 0;
    if (decimals > 0) {
        length += 1 + decimals;
    }
    char copy[32] = "";
    if (length == 0 || length >= sizeof copy || (text[whole] == ',' && decimals == GROUP_DIGITS)) {
        return NULL;
    }
    memcpy(copy, text, length);
    copy[whole] = '.';
    *number = strtod(copy, NULL);
    return text + length;
}

bool quantity_parse(const char *text, enum unit unit, double *value)
{
    double number;
    const char *rest = parse_number(text + strspn(text, " "), &number);
    if (!rest) {
        return false;
    }
    rest += strspn(rest, " ");
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        if (SUFFIXES[i].unit == unit && strcasecmp(rest, SUFFIXES[i].name) == 0) {
            *value = number * SUFFIXES[i].factor;
            return *value <= MAX_QUANTITY;
        }
    }
    return false;
}
