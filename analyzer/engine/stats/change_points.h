/* Finds the moments at which a metric changed in rate or in mix.
 *
 * A signal is a metric, split by name, in even steps of time. Binary segmentation proposes the
 * steps at which the signals' means differ most, measured against their step-to-step noise. Then
 * the changes that are too small to matter are dropped, weakest first. */
#ifndef ANALYZER_ENGINE_STATS_CHANGE_POINTS_H
#define ANALYZER_ENGINE_STATS_CHANGE_POINTS_H

#include "base/arena.h"

enum {
    SIGNAL_WIDTH = 24, /* the largest names, and one column for the rest */
    MAX_SIGNALS = 4,
    MAX_CHANGE_POINTS = 64,
    MIN_PHASE_STEPS = 10, /* known ones, on each side of a change of rate or mix */
};

struct signal_row {
    double columns[SIGNAL_WIDTH];
};

/* A step in which the metric was not sampled is unknown, and counts in no mean. */
struct signal_step {
    struct signal_row amounts;
    bool is_known;
};

/* Running sums, so that any stretch's sum is a difference of two rows. */
struct signal {
    struct signal_row *amounts;
    struct signal_row *roots; /* of square roots, whose noise depends little on the level */
    struct signal_row *noise; /* of half the squared differences between neighbouring steps */
    size_t *known;            /* of the steps that are known */
};

/* How a signal differs between two neighbouring stretches. */
struct shift {
    double score;      /* the difference of the means; noise alone stays under 1 */
    double rate_ratio; /* after / before */
    double moved;      /* the share, 0 to 1, that went to other names */
    bool changes_rate;
    bool changes_mix;
};

struct signals {
    const struct signal *items;
    size_t count;
    size_t step_count;
};

/* Builds the signal from its steps. False if memory ran out. */
bool signal_start(struct signal *signal, const struct signal_step *steps, size_t step_count,
                  struct arena *arena);

/* Compares the steps [start, middle) with [middle, end). */
struct shift signal_shift(const struct signal *signal, size_t start, size_t middle, size_t end);

/* Fills `edges` with 0, at most `max_count` steps at which a phase starts, and the step count.
 * Returns the number of phases. `edges` has room for MAX_CHANGE_POINTS + 2. */
size_t change_points_find(const struct signals *signals, size_t max_count, size_t *edges);

#endif
