#include "analyzer/engine/stats/change_points.h"

#include <math.h>
#include <string.h>

/* Pure noise passes the threshold with a chance of exp(-RARITY) at each split. The chance must be
 * this small because thousands of splits are tried. */
#define RARITY 11.0

/* Real noise is correlated between names, so the threshold is never lower than this. */
#define LOWEST_BAR 10.0

/* Smaller changes are what a steady program shows on a shared machine. */
#define MIN_RATE_RATIO 1.5
#define MIN_MOVED_SHARE 0.25

/* The least noise assumed, as a share of the signal's level; without it a flat signal would score
 * infinitely. */
#define MIN_NOISE 1e-4

/* Less than a phase, so that a misplaced edge does not keep the true one out. */
enum {
    SPLIT_MARGIN = 2
};

bool signal_start(struct signal *signal, const struct signal_step *steps, size_t step_count,
                  struct arena *arena)
{
    signal->amounts = ARENA_NEW(arena, struct signal_row, step_count + 1);
    signal->roots = ARENA_NEW(arena, struct signal_row, step_count + 1);
    signal->noise = ARENA_NEW(arena, struct signal_row, step_count + 1);
    signal->known = ARENA_NEW(arena, size_t, step_count + 1);
    const struct signal_row *previous = NULL;
    for (size_t step = 0; step < step_count && !arena->failed; step++) {
        bool is_known = steps[step].is_known;
        for (size_t i = 0; i < SIGNAL_WIDTH; i++) {
            double amount = is_known ? steps[step].amounts.columns[i] : 0;
            double root = sqrt(amount);
            double jump = is_known && previous ? root - sqrt(previous->columns[i]) : 0;
            signal->amounts[step + 1].columns[i] = signal->amounts[step].columns[i] + amount;
            signal->roots[step + 1].columns[i] = signal->roots[step].columns[i] + root;
            signal->noise[step + 1].columns[i] = signal->noise[step].columns[i] + jump * jump / 2;
        }
        signal->known[step + 1] = signal->known[step] + is_known;
        previous = is_known ? &steps[step].amounts : previous;
    }
    return !arena->failed;
}

static double count_known(const struct signal *signal, size_t start, size_t end)
{
    return (double)(signal->known[end] - signal->known[start]);
}

/* `sums` is one of the signal's. */
static double mean_of(const struct signal *signal, const struct signal_row *sums, size_t column,
                      size_t start, size_t end)
{
    double count = count_known(signal, start, end);
    return count > 0 ? (sums[end].columns[column] - sums[start].columns[column]) / count : 0;
}

/* How much of the stretch's squared deviation a split explains. */
static double gain_of(const struct signal *signal, size_t start, size_t middle, size_t end)
{
    double distance = 0;
    for (size_t i = 0; i < SIGNAL_WIDTH; i++) {
        double difference = mean_of(signal, signal->roots, i, middle, end) -
                            mean_of(signal, signal->roots, i, start, middle);
        distance += difference * difference;
    }
    double before = count_known(signal, start, middle);
    double after = count_known(signal, middle, end);
    return before + after > 0 ? distance * before * after / (before + after) : 0;
}

static double level_of(const struct signal *signal, size_t start, size_t end)
{
    double level = 0;
    for (size_t i = 0; i < SIGNAL_WIDTH; i++) {
        level += mean_of(signal, signal->amounts, i, start, end);
    }
    return level;
}

/* The gain that the stretch's noise can reach by chance, after Laurent and Massart's bound on a
 * weighted chi-square; infinite if the stretch is empty, so that it scores 0. */
static double bar_of(const struct signal *signal, size_t start, size_t end)
{
    double sum = 0;
    double squares = 0;
    double largest = 0;
    for (size_t i = 0; i < SIGNAL_WIDTH; i++) {
        double noise = mean_of(signal, signal->noise, i, start + 1, end);
        sum += noise;
        squares += noise * noise;
        largest = fmax(largest, noise);
    }
    double bar = sum + 2 * sqrt(squares * RARITY) + 2 * largest * RARITY;
    bar = fmax(bar, LOWEST_BAR * fmax(sum, MIN_NOISE * level_of(signal, start, end)));
    return bar > 0 ? bar : INFINITY;
}

struct shift signal_shift(const struct signal *signal, size_t start, size_t middle, size_t end)
{
    double before = level_of(signal, start, middle);
    double after = level_of(signal, middle, end);
    struct shift shift = {.score = gain_of(signal, start, middle, end) / bar_of(signal, start, end),
                          .rate_ratio = after / before};
    for (size_t i = 0; i < SIGNAL_WIDTH && before > 0 && after > 0; i++) {
        shift.moved += fabs(mean_of(signal, signal->amounts, i, middle, end) / after -
                            mean_of(signal, signal->amounts, i, start, middle) / before) /
                       2;
    }
    double shorter = fmin(count_known(signal, start, middle), count_known(signal, middle, end));
    if (shift.score >= 1 && shorter >= MIN_PHASE_STEPS) {
        shift.changes_rate = fmax(before, after) >= MIN_RATE_RATIO * fmin(before, after);
        shift.changes_mix = shift.moved >= MIN_MOVED_SHARE;
    }
    return shift;
}

struct split {
    size_t step; /* 0 if the stretch is too short */
    double score;
};

static struct split best_split(const struct signals *signals, size_t start, size_t end)
{
    struct split best = {0};
    double bars[MAX_SIGNALS];
    for (size_t i = 0; i < signals->count; i++) {
        bars[i] = bar_of(&signals->items[i], start, end);
    }
    for (size_t middle = start + SPLIT_MARGIN; middle + SPLIT_MARGIN <= end; middle++) {
        double score = 0;
        for (size_t i = 0; i < signals->count; i++) {
            score += gain_of(&signals->items[i], start, middle, end) / bars[i];
        }
        best = score > best.score ? (struct split){middle, score} : best;
    }
    return best;
}

/* A burst scores little until both of its edges are in, so even weak splits are proposed. */
static size_t propose(const struct signals *signals, size_t *edges)
{
    struct split splits[MAX_CHANGE_POINTS + 1] = {best_split(signals, 0, signals->step_count)};
    size_t phases = 1;
    edges[0] = 0;
    edges[1] = signals->step_count;
    for (; phases <= MAX_CHANGE_POINTS; phases++) {
        size_t best = 0;
        for (size_t i = 1; i < phases; i++) {
            best = splits[i].score > splits[best].score ? i : best;
        }
        if (splits[best].step == 0) {
            break;
        }
        memmove(edges + best + 1, edges + best, (phases + 1 - best) * sizeof *edges);
        memmove(splits + best + 1, splits + best, (phases - best) * sizeof *splits);
        edges[best + 1] = splits[best].step;
        splits[best] = best_split(signals, edges[best], edges[best + 1]);
        splits[best + 1] = best_split(signals, edges[best + 1], edges[best + 2]);
    }
    return phases;
}

/* Ranks an edge: at least 1 if it changes the rate or the mix, and otherwise below 1. In both cases
 * a higher score ranks higher. */
static double strength_of(const struct signals *signals, const size_t *edge)
{
    double mattering = 0;
    double any = 0;
    for (size_t i = 0; i < signals->count; i++) {
        struct shift shift = signal_shift(&signals->items[i], edge[-1], edge[0], edge[1]);
        mattering += shift.changes_rate || shift.changes_mix ? shift.score : 0;
        any += shift.score;
    }
    return mattering > 0 ? mattering : any / (any + 1);
}

/* Moves an edge to the best place between its neighbours. */
static void settle(const struct signals *signals, size_t *edge)
{
    size_t step = best_split(signals, edge[-1], edge[1]).step;
    *edge = step ? step : *edge;
}

size_t change_points_find(const struct signals *signals, size_t max_count, size_t *edges)
{
    size_t phases = propose(signals, edges);
    while (phases > 1) {
        size_t weakest = 1;
        double min_strength = INFINITY;
        for (size_t i = 1; i < phases; i++) {
            double strength = strength_of(signals, &edges[i]);
            weakest = strength < min_strength ? i : weakest;
            min_strength = fmin(min_strength, strength);
        }
        if (min_strength >= 1 && phases - 1 <= max_count) {
            break;
        }
        memmove(edges + weakest, edges + weakest + 1, (phases - weakest) * sizeof *edges);
        phases--;
        for (size_t i = weakest - 1; i <= weakest; i++) {
            if (i > 0 && i < phases) {
                settle(signals, &edges[i]);
            }
        }
    }
    return phases;
}
