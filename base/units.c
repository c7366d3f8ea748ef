#include "base/units.h"

#include "base/array.h"
#include "base/quantity_reader.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    GROUP_DIGITS = 3,
    MAX_NUMBER_LENGTH = 31,
    BAR_WIDTH = 12
};

/* Keeps every parsed quantity, and the sum of two, inside an int64_t. */
#define MAX_QUANTITY 4e18

#define NS_PER_MINUTE (60 * NS_PER_SECOND)
#define NS_PER_HOUR (60 * NS_PER_MINUTE)

/* In these two tables the suffixes that are printed come first, in rising order, up to "". */
static const struct unit_suffix TIME_SUFFIXES[] = {
    {"ns", 1},
    {"us", NS_PER_MICROSECOND},
    {"ms", NS_PER_MILLISECOND},
    {"s", NS_PER_SECOND},
    {"", NS_PER_SECOND},
    {"m", NS_PER_MINUTE},
    {"min", NS_PER_MINUTE},
    {"h", NS_PER_HOUR},
    {"d", 24 * NS_PER_HOUR},
    {NULL, 0},
};
static const struct unit_suffix SIZE_SUFFIXES[] = {
    {"B", 1}, {"kB", 1000},     {"MB", 1000000},  {"GB", 1000000000}, {"TB", 1000000000000},
    {"", 1},  {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30},   {NULL, 0},
};

static const struct unit_suffix *suffixes_of(enum unit unit)
{
    static const struct unit_suffix COUNT[] = {{"", 1}, {"k", 1000}, {"M", 1000000}, {NULL, 0}};
    static const struct unit_suffix PERCENT[] = {{"", 1}, {"%", 1}, {NULL, 0}};
    static const struct unit_suffix PLAIN[] = {{"", 1}, {NULL, 0}};
    static const struct unit_suffix NOT_A_NUMBER[] = {{NULL, 0}};
    switch (unit) {
    case UNIT_NANOSECONDS:
        return TIME_SUFFIXES;
    case UNIT_BYTES:
        return SIZE_SUFFIXES;
    case UNIT_COUNT:
        return COUNT;
    case UNIT_PERCENT:
        return PERCENT;
    case UNIT_NUMBER:
    case UNIT_ID:
        return PLAIN;
    default:
        return NOT_A_NUMBER;
    }
}

/* Three significant digits, or as many as the whole part has. */
static int decimals_for(double value)
{
    return (fabs(value) < 99.95) + (fabs(value) < 9.995);
}

static void format_scaled(struct quantity_text *out, double value, enum unit unit)
{
    const struct unit_suffix *best = suffixes_of(unit);
    while (*best[1].name && fabs(value) >= (double)best[1].factor * 0.9995) {
        best++;
    }
    if (value == 0) {
        snprintf(out->text, sizeof out->text, "0");
        return;
    }
    double scaled = value / (double)best->factor;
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

/* Takes the leading parts from a time such as 1h30m5s, and returns their sum. */
static double take_large_units(const char **text)
{
    static const struct unit_suffix LARGE[] = {
        {"d", 24 * NS_PER_HOUR}, {"h", NS_PER_HOUR}, {"m", NS_PER_MINUTE}};
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(LARGE); i++) {
        const char *end = *text + strspn(*text, "0123456789");
        if (end > *text && *end == *LARGE[i].name && isdigit((unsigned char)end[1])) {
            sum += strtod(*text, NULL) * (double)LARGE[i].factor;
            *text = end + 1;
        }
    }
    return sum;
}

bool quantity_parse(const char *text, enum unit unit, double *value)
{
    text += strspn(text, " ");
    const char *start = text;
    double large = unit == UNIT_NANOSECONDS ? take_large_units(&text) : 0;
    bool lacks_last_unit = text > start && !isalpha((unsigned char)text[strlen(text) - 1]);
    struct written_quantity written;
    if (lacks_last_unit || !quantity_read(text, suffixes_of(unit), &written)) {
        return false;
    }
    bool lacks_decimals = written.decimal_mark && written.decimal_count == 0;
    bool may_mean_thousands = written.decimal_mark == ',' && written.decimal_count == GROUP_DIGITS;
    if (written.factor == 0 || lacks_decimals || may_mean_thousands ||
        written.number_length > MAX_NUMBER_LENGTH) {
        return false;
    }
    *value = large + (double)written.digits / (double)written.divisor * (double)written.factor;
    return *value <= MAX_QUANTITY;
}
