#include "analyzer/formats/weights.h"

#include "base/units.h"

#include <math.h>

/* At 10 ms a sample, these are 100 s in one stack, and 28 hours in all. */
#define MAX_SMALL_COUNT 1e4
#define MAX_TOTAL_COUNT 1e7
#define MAX_WHOLE_VALUE 9e18

enum {
    SMALL_SHARE = 4, /* of counts, at least one in so many is small */
    /* Either of these makes a common divisor no accident. */
    MIN_LONE_DIVISOR = 1000,
    MIN_MULTIPLES = 10,
    /* A divisor that leaves more than this for a stack may be only the clock's resolution. */
    MAX_MEAN_MULTIPLE = 1000
};

void weights_add(struct weights *weights, double value)
{
    if (!(value > 0)) {
        return;
    }
    if (weights->count++ == 0 || value < weights->smallest) {
        weights->smallest = value;
        weights->smallest_count = 0;
    }
    weights->smallest_count += value == weights->smallest;
    weights->small_count += value < MAX_SMALL_COUNT;
    weights->total += value;
    weights->largest = fmax(weights->largest, value);
    weights->has_fractions |= value != floor(value);
    for (int64_t rest = (int64_t)fmin(value, MAX_WHOLE_VALUE); rest > 0 && weights->divisor != 1;) {
        int64_t remainder = weights->divisor % rest;
        weights->divisor = rest;
        rest = remainder;
    }
}

/* Times that are measured in whole milliseconds are multiples of one, whatever the samples were. If
 * it is the sampling interval, many stacks have just one. */
static bool may_be_resolution(const struct weights *weights)
{
    int64_t divisor = weights->divisor;
    bool is_unit =
        divisor == NS_PER_MICROSECOND || divisor == NS_PER_MILLISECOND || divisor == NS_PER_SECOND;
    return is_unit && (weights->smallest != (double)divisor ||
                       weights->smallest_count * SMALL_SHARE < weights->count);
}

int64_t weights_per_sample(const struct weights *weights, bool may_be_counts)
{
    if (weights->has_fractions) {
        return 0;
    }
    double divisor = (double)weights->divisor;
    bool is_common = divisor > 1 && weights->count >= MIN_MULTIPLES;
    bool are_small =
        weights->small_count * SMALL_SHARE >= weights->count && weights->total < MAX_TOTAL_COUNT;
    if (may_be_counts && are_small && !is_common) {
        return 1;
    }
    is_common |= divisor >= MIN_LONE_DIVISOR && weights->largest > divisor;
    /* Sizes are multiples of 8 bytes, whatever the samples were. */
    is_common &= divisor >= MIN_LONE_DIVISOR || (may_be_counts && weights->divisor % 8 != 0);
    is_common &= !may_be_resolution(weights);
    return is_common && weights->total / divisor <= MAX_MEAN_MULTIPLE * (double)weights->count
               ? weights->divisor
               : 0;
}

uint32_t weights_samples(double value, int64_t per_sample)
{
    return per_sample > 0 ? (uint32_t)fmax(1, fmin(round(value / (double)per_sample), UINT32_MAX))
                          : 1;
}
