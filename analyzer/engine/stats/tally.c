#include "analyzer/engine/stats/tally.h"

#include <math.h>

#define FALSE_MARK_CHANCE 0.05

/* Added to each side's variance, so that a side with no samples is not taken as exactly 0. */
#define PSEUDO_SAMPLES 0.5

struct tally tally_view(const struct view *view)
{
    struct tally sum = {0};
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        struct tally part = tally_of(&cursor, &sample);
        tally_add(&sum, &part);
    }
    return sum;
}

double percent_of(double part, double whole)
{
    return whole != 0 ? 100 * part / whole : NAN;
}

struct change tally_compare(const struct tally *before, const struct tally *after,
                            struct exposure exposure)
{
    struct change change = {.before = before->value / exposure.before,
                            .after = after->value / exposure.after};
    change.difference = change.after - change.before;

    double before_variance = before->variance + exposure.counts_arrivals * before->arrival_variance;
    double after_variance = after->variance + exposure.counts_arrivals * after->arrival_variance;
    double both = before_variance + after_variance;
    double padding = PSEUDO_SAMPLES * both / fmax(1, before->samples + after->samples);
    double variance = (before_variance + padding) / (exposure.before * exposure.before) +
                      (after_variance + padding) / (exposure.after * exposure.after);
    change.margin = Z_95 * sqrt(variance);

    /* If nothing changed, the longer side also tells how much the shorter one varies. */
    variance = fmax(variance, both / (exposure.before * exposure.after));
    change.p_value =
        change.difference == 0 ? 1 : erfc(fabs(change.difference) / sqrt(2 * variance));
    return change;
}

int compare_doubles(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double significance_threshold(double *p_values, size_t count)
{
    array_sort(p_values, count, sizeof *p_values, compare_doubles);
    double threshold = -1;
    for (size_t i = 0; i < count && p_values[i] <= FALSE_MARK_CHANCE / (double)(count - i); i++) {
        threshold = p_values[i];
    }
    return threshold;
}
