/* Finds the difference between a log's clock and a recording's, by a vote among their pauses. */
#include <stdlib.h>

#include "analyzer/formats/gclog/line_up.h"

#define MAX_VOTERS 32
#define MAX_VOTES 4000000

/* A vote counts half if the two pauses' lengths differ by this much, as two timers of the same
 * pause typically do. */
#define LENGTH_SCALE_NS (100.0 * NS_PER_MICROSECOND)

struct vote {
    int64_t shift_ns;
    double weight;
    size_t voter;
};

typedef ARRAY(struct vote) vote_array;

static const struct log_fit NO_FIT = {0};

/* The recording's pauses, or the log's. */
struct side {
    const struct gc_pause *pauses;
    size_t count;
    struct span span; /* of their starts */
};

static struct side side_of(const struct gc_pause *pauses, size_t count)
{
    struct side side = {pauses, count, {INT64_MAX, 0}};

    for (size_t i = 0; i < count; i++) {
        int64_t start_ns = pauses[i].start_ns;
        side.span.start_ns = start_ns < side.span.start_ns ? start_ns : side.span.start_ns;
        side.span.end_ns = start_ns > side.span.end_ns ? start_ns : side.span.end_ns;
    }
    return side;
}

static bool lands_in(const struct gc_pause *pause, int64_t shift_ns, struct span span,
                     int64_t margin_ns)
{
    int64_t time_ns = model_clamp(pause->start_ns + shift_ns);

    return span.start_ns - time_ns <= margin_ns && time_ns - span.end_ns <= margin_ns;
}

/* Votes for each shift in `allowed` that puts the voter on a pause of a like length. */
static bool cast_votes(const struct gc_pause *voter, size_t number, struct side others,
                       struct span allowed, vote_array *votes)
{
    for (size_t i = 0; i < others.count && votes->count < MAX_VOTES; i++) {
        int64_t shift_ns = others.pauses[i].start_ns - voter->start_ns;
        double difference =
            (double)(others.pauses[i].length_ns - voter->length_ns) / LENGTH_SCALE_NS;
        struct vote vote = {shift_ns, 1 / (1 + difference * difference), number};
        if (pauses_have_like_length(voter, &others.pauses[i]) && shift_ns >= allowed.start_ns &&
            shift_ns <= allowed.end_ns && !ARRAY_APPEND(votes, vote)) {
            return false;
        }
    }
    return true;
}

/* Finds the cluster of votes with the most weight, and returns its middle and its voters. In a tie,
 * the cluster nearest to the guess wins. Weight matters, not count: where pauses are dense, a wrong
 * shift gets as many votes as the right one, but from pauses whose lengths differ. */
static struct log_fit count_votes(const vote_array *votes, int64_t guess_ns)
{
    const double tie = 1e-6;
    struct log_fit fit = {.shift_ns = guess_ns};
    size_t votes_by_voter[MAX_VOTERS] = {0};
    size_t voters = 0;
    double best = 0;
    double weight = 0;

    for (size_t first = 0, last = 0; last < votes->count; last++) {
        weight += votes->items[last].weight;
        voters += votes_by_voter[votes->items[last].voter]++ == 0;
        while (votes->items[last].shift_ns - votes->items[first].shift_ns > GCLOG_STAMP_ERROR_NS) {
            weight -= votes->items[first].weight;
            voters -= --votes_by_voter[votes->items[first++].voter] == 0;
        }
        int64_t middle_ns = votes->items[first + (last - first + 1) / 2].shift_ns;
        if (fit.matched == 0 || weight > best + tie ||
            (weight > best - tie && llabs(middle_ns - guess_ns) < llabs(fit.shift_ns - guess_ns))) {
            best = weight;
            fit = (struct log_fit){.shift_ns = middle_ns, .matched = voters};
        }
    }
    return fit;
}

/* Picks voters evenly from the pauses that some allowed shift puts among the others. */
static size_t pick_voters(struct side side, struct side others, int64_t guess_ns, int64_t reach_ns,
                          const struct gc_pause **voters)
{
    size_t eligible = 0;
    size_t count = 0;

    for (size_t i = 0; i < side.count; i++) {
        eligible += lands_in(&side.pauses[i], guess_ns, others.span, reach_ns);
    }
    for (size_t i = 0, seen = 0; i < side.count; i++) {
        if (lands_in(&side.pauses[i], guess_ns, others.span, reach_ns) &&
            seen++ % (eligible / MAX_VOTERS + 1) == 0) {
            voters[count++] = &side.pauses[i];
        }
    }
    return count;
}

/* Finds the shift that puts `side` on `others`. */
static struct log_fit elect(struct model *model, struct side side, struct side others,
                            int64_t guess_ns, int64_t reach_ns)
{
    struct span allowed = {guess_ns - reach_ns, guess_ns + reach_ns};
    const struct gc_pause *voters[MAX_VOTERS];
    size_t voter_count = pick_voters(side, others, guess_ns, reach_ns, voters);
    vote_array votes = {0};

    for (size_t i = 0; i < voter_count; i++) {
        model->failed |= !cast_votes(voters[i], i, others, allowed, &votes);
    }
    array_sort(votes.items, votes.count, sizeof(*votes.items), compare_leading_times);
    struct log_fit fit = count_votes(&votes, guess_ns);
    free(votes.items);
    for (size_t i = 0; i < voter_count; i++) {
        fit.tried += lands_in(voters[i], fit.shift_ns, others.span, GCLOG_STAMP_ERROR_NS);
    }
    /* One or two can agree by chance, unless the shift was nearly known. */
    bool is_majority = reach_ns <= 2 * GCLOG_STAMP_ERROR_NS ? fit.matched * 2 >= fit.tried
                                                            : fit.matched * 2 > fit.tried;
    return is_majority && (fit.matched > 2 || reach_ns <= NS_PER_SECOND) ? fit : NO_FIT;
}

/* The side that covers less time votes, as it more likely lies within the other. */
struct log_fit log_tail_fit(struct model *model, struct log_tail tail, int64_t guess_ns,
                            int64_t reach_ns)
{
    if (tail.pauses == 0 || tail.pauses == model->pauses.count) {
        return NO_FIT;
    }
    struct side earlier = side_of(model->pauses.items, tail.pauses);
    struct side logged = side_of(earlier.pauses + tail.pauses, model->pauses.count - tail.pauses);
    if (logged.span.end_ns - logged.span.start_ns < earlier.span.end_ns - earlier.span.start_ns) {
        return elect(model, logged, earlier, guess_ns, reach_ns);
    }
    struct log_fit fit = elect(model, earlier, logged, -guess_ns, reach_ns);
    fit.shift_ns = -fit.shift_ns;
    return fit;
}

bool log_fit_is_better(struct log_fit fit, struct log_fit other)
{
    size_t share = fit.matched * other.tried;
    size_t other_share = other.matched * fit.tried;

    return share != other_share ? share > other_share : fit.matched > other.matched;
}
