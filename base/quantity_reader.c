#include "base/quantity_reader.h"

#include <string.h>
#include <strings.h>

enum {
    DECIMAL_BASE = 10
};

static size_t read_digits(const char *text, long double *digits)
{
    size_t count = 0;
    for (; text[count] >= '0' && text[count] <= '9'; count++) {
        *digits = *digits * DECIMAL_BASE + (text[count] - '0');
    }
    return count;
}

static int64_t factor_of(const char *suffix, const struct unit_suffix *suffixes)
{
    for (; suffixes->name; suffixes++) {
        if (strcasecmp(suffixes->name, suffix) == 0) {
            return suffixes->factor;
        }
    }
    return 0;
}

bool quantity_read(const char *text, const struct unit_suffix *suffixes,
                   struct written_quantity *quantity)
{
    *quantity = (struct written_quantity){.divisor = 1};
    size_t whole_count = read_digits(text, &quantity->digits);
    const char *rest = text + whole_count;
    if (*rest == '.' || *rest == ',') {
        quantity->decimal_mark = *rest++;
        quantity->decimal_count = read_digits(rest, &quantity->digits);
        rest += quantity->decimal_count;
    }
    for (size_t i = 0; i < quantity->decimal_count; i++) {
        quantity->divisor *= DECIMAL_BASE;
    }
    quantity->number_length = (size_t)(rest - text);
    quantity->suffix = rest + strspn(rest, " ");
    quantity->factor = factor_of(quantity->suffix, suffixes);
    return whole_count + quantity->decimal_count > 0;
}
