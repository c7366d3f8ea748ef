/* A sum of samples, with what is needed to state its error. */
#ifndef ANALYZER_ENGINE_STATS_TALLY_H
#define ANALYZER_ENGINE_STATS_TALLY_H

#include "analyzer/engine/select/cursor.h"

/* Half the width of a 95% interval, in standard deviations. */
#define Z_95 1.959964

struct tally {
    double value;
    double variance;
    double arrival_variance;
    double samples;
    double count;   /* objects or waits; 0 if unknown */
    double age_sum; /* live: nanoseconds times value */
};

static inline void tally_add(struct tally *sum, const struct tally *part)
{
    sum->value += part->value;
    sum->variance += part->variance;
    sum->arrival_variance += part->arrival_variance;
    sum->samples += part->samples;
    sum->count += part->count;
    sum->age_sum += part->age_sum;
}

static inline struct tally tally_of(const struct cursor *cursor, const struct sample *sample)
{
    const struct events *events = cursor->events;
    double age_ms = events->age_ms ? events->age_ms[sample->index] : 0;
    return (struct tally){sample->value,
                          sample->variance,
                          sample->arrival_variance,
                          sample->samples,
                          sample->ends_later ? 0
                                             : cursor->scale * (double)events->count[sample->index],
                          age_ms * (double)NS_PER_MILLISECOND * sample->value};
}

/* For showing: the number of samples, or NAN if the input has only their weights. */
static inline double tally_samples(const struct tally *tally)
{
    return isfinite(tally->variance) ? tally->samples : NAN;
}

/* All of the view's samples. */
struct tally tally_view(const struct view *view);

/* For array_sort, in rising order. */
int compare_doubles(const void *left, const void *right);

/* 100 * part / whole, or NAN if the whole is 0. */
double percent_of(double part, double whole);

/* What two tallies are divided by before they are compared: seconds, requests, or 1. */
struct exposure {
    double before;
    double after;
    bool counts_arrivals; /* the tallies are two windows of ongoing work, and not two whole jobs */
};

struct change {
    double before;
    double after;
    double difference;
    double margin;  /* half the width of the difference's 95% interval */
    double p_value; /* the chance of as large a difference if nothing changed */
};

struct change tally_compare(const struct tally *before, const struct tally *after,
                            struct exposure exposure);

/* The largest p-value that Holm's method calls significant among these, so that the chance of any
 * false mark is 5%; negative if there is none. Reorders the array. */
double significance_threshold(double *p_values, size_t count);

#endif
