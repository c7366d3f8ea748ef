/* How many samples lie behind the numbers of a file that does not say. In doubt the answer is
 * "unknown": too many samples would make noise look significant. */
#ifndef ANALYZER_FORMATS_WEIGHTS_H
#define ANALYZER_FORMATS_WEIGHTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What is known of a file's values. Starts zeroed. */
struct weights {
    size_t count;
    size_t small_count; /* those that may well be counts of samples */
    double total;
    double largest;
    double smallest;
    size_t smallest_count; /* how often that occurs */
    int64_t divisor;       /* the greatest that they have in common */
    bool has_fractions;
};

/* Ignores a value that is not positive. */
void weights_add(struct weights *weights, double value);

/* The value of one sample, or 0 if it is not known. It is 1 only if the values `may_be_counts`. */
int64_t weights_per_sample(const struct weights *weights, bool may_be_counts);

/* For an event: `value / per_sample`, but at least 1. */
uint32_t weights_samples(double value, int64_t per_sample);

#endif
