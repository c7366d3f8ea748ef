#include "analyzer/gclog/line_up.h"

#include <stdlib.h>
#include <string.h>

/* A log's stamps are cut to a millisecond, and are taken just after the pause. */
#define STAMP_ERROR_NS (2 * NS_PER_MILLISECOND)
#define LENGTH_ERROR_NS (300 * NS_PER_MICROSECOND)
#define LENGTH_ERROR_DIVISOR 10
#define MAX_VOTERS 32
#define MAX_VOTES 4000000

/* One of the model's arrays of things that start with their time. */
struct timed_array {
    char *items;
    size_t *count;
    size_t item_size;
};

#define TIMED(array)                                                                               \
    ((struct timed_array){(char *)(array).items, &(array).count, sizeof *(array).items})

static int64_t *start_at(struct timed_array array, size_t index)
{
    return (int64_t *)(array.items + index * array.item_size);
}

struct log_tail log_tail_mark(const struct model *model)
{
    return (struct log_tail){model->pauses.count, model->phases.count, model->safepoints.count};
}

static void shift_from(struct timed_array array, size_t first, int64_t shift_ns)
{
    for (size_t i = first; i < *array.count; i++) {
        *start_at(array, i) = model_clamp(*start_at(array, i) + shift_ns);
    }
}

void log_tail_shift(struct model *model, struct log_tail tail, int64_t shift_ns)
{
    shift_from(TIMED(model->pauses), tail.pauses, shift_ns);
    shift_from(TIMED(model->phases), tail.phases, shift_ns);
    shift_from(TIMED(model->safepoints), tail.safepoints, shift_ns);
}

void log_tail_drop(struct model *model, struct log_tail tail)
{
    model->pauses.count = tail.pauses;
    model->phases.count = tail.phases;
    model->safepoints.count = tail.safepoints;
}

/* No event has this time, so it marks those that are to go. */
#define DROPPED_NS (-1)

/* Closes the gaps that marked events leave, and returns how many there were. */
static size_t sweep(struct timed_array array)
{
    size_t kept = 0;

    for (size_t i = 0; i < *array.count; i++) {
        if (*start_at(array, i) != DROPPED_NS) {
            memmove(start_at(array, kept++), start_at(array, i), array.item_size);
        }
    }
    size_t dropped = *array.count - kept;
    *array.count = kept;
    return dropped;
}

static int compare_time_to_span(const void *time_ns, const void *item)
{
    const struct span *span = item;

    return (*(const int64_t *)time_ns > span->end_ns + STAMP_ERROR_NS) -
           (*(const int64_t *)time_ns < span->start_ns - STAMP_ERROR_NS);
}

static size_t cut_from(const struct model *model, struct timed_array array, size_t first)
{
    for (size_t i = first; i < *array.count; i++) {
        if (!bsearch(start_at(array, i), model->spans.items, model->spans.count,
                     sizeof(struct span), compare_time_to_span)) {
            *start_at(array, i) = DROPPED_NS;
        }
    }
    return sweep(array);
}

size_t log_tail_cut_to_spans(struct model *model, struct log_tail tail)
{
    cut_from(model, TIMED(model->phases), tail.phases);
    cut_from(model, TIMED(model->safepoints), tail.safepoints);
    return cut_from(model, TIMED(model->pauses), tail.pauses);
}

static int compare_times(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

typedef ARRAY(int64_t) vote_array; /* shifts */

static void cast_votes(struct model *model, struct log_tail tail, const struct gc_pause *earlier,
                       struct span allowed, vote_array *votes)
{
    int64_t error_ns = LENGTH_ERROR_NS + earlier->length_ns / LENGTH_ERROR_DIVISOR;

    for (size_t i = tail.pauses; i < model->pauses.count && votes->count < MAX_VOTES; i++) {
        const struct gc_pause *logged = &model->pauses.items[i];
        int64_t shift_ns = earlier->start_ns - logged->start_ns;
        if (llabs(earlier->length_ns - logged->length_ns) <= error_ns &&
            shift_ns >= allowed.start_ns && shift_ns <= allowed.end_ns) {
            model->failed |= !ARRAY_APPEND(votes, shift_ns);
        }
    }
}

/* Returns the size of the largest cluster, the nearest to the guess of equals, and its middle. */
static size_t count_votes(const vote_array *votes, int64_t guess_ns, int64_t *shift_ns)
{
    size_t best = 0;

    for (size_t first = 0, last = 0; last < votes->count; last++) {
        while (votes->items[last] - votes->items[first] > STAMP_ERROR_NS) {
            first++;
        }
        size_t size = last - first + 1;
        int64_t middle_ns = votes->items[first + size / 2];
        if (size > best ||
            (size == best && llabs(middle_ns - guess_ns) < llabs(*shift_ns - guess_ns))) {
            best = size;
            *shift_ns = middle_ns;
        }
    }
    return best;
}

/* Pauses spread over the recording each vote for every shift that gives them a counterpart. */
bool log_tail_find_shift(struct model *model, struct log_tail tail, int64_t reach_ns,
                         int64_t *shift_ns)
{
    struct span allowed = {*shift_ns - reach_ns, *shift_ns + reach_ns};
    vote_array votes = {0};
    size_t voter_count = 0;

    for (size_t i = 0; i < tail.pauses; i += tail.pauses / MAX_VOTERS + 1) {
        size_t before = votes.count;
        cast_votes(model, tail, &model->pauses.items[i], allowed, &votes);
        voter_count += votes.count > before;
    }
    array_sort(votes.items, votes.count, sizeof(*votes.items), compare_times);
    int64_t best_ns = *shift_ns;
    size_t best = count_votes(&votes, *shift_ns, &best_ns);
    free(votes.items);
    /* One or two can agree by chance, unless the shift was nearly known. */
    bool stands_out = best * 2 > voter_count && (best > 2 || reach_ns <= NS_PER_SECOND);
    *shift_ns = stands_out ? best_ns : *shift_ns;
    return stands_out;
}

static int compare_overlap(const void *wanted, const void *item)
{
    const struct gc_pause *left = wanted;
    const struct gc_pause *right = item;

    return (left->start_ns - STAMP_ERROR_NS > right->start_ns + right->length_ns) -
           (left->start_ns + left->length_ns < right->start_ns - STAMP_ERROR_NS);
}

/* Of the log's pauses that overlap `earlier`, returns the nearest in length, or NULL. */
static struct gc_pause *find_counterpart(struct gc_pause *first, size_t count,
                                         const struct gc_pause *earlier)
{
    const ptrdiff_t neighbours = 8;
    struct gc_pause *found = bsearch(earlier, first, count, sizeof(*first), compare_overlap);
    struct gc_pause *best = found;

    for (ptrdiff_t step = -neighbours; found && step <= neighbours; step++) {
        size_t index = (size_t)(found - first + step);
        if (index < count && compare_overlap(earlier, &first[index]) == 0 &&
            llabs(first[index].length_ns - earlier->length_ns) <
                llabs(best->length_ns - earlier->length_ns)) {
            best = &first[index];
        }
    }
    return best;
}

static void complete_pause(struct gc_pause *logged, const struct gc_pause *earlier)
{
    if (logged->time_to_safepoint_ns == UNKNOWN_AMOUNT) {
        logged->time_to_safepoint_ns = earlier->time_to_safepoint_ns;
    }
    if (!logged->cause) {
        logged->cause = earlier->cause;
    }
    if (!logged->young.is_known && logged->kind == earlier->kind) {
        logged->young = earlier->young;
        logged->old = earlier->old;
    }
}

static size_t replace_pauses(struct model *model, struct log_tail tail, bool is_exact)
{
    size_t count = model->pauses.count - tail.pauses;

    if (count == 0) {
        return 0;
    }
    struct gc_pause *logged = model->pauses.items + tail.pauses;
    array_sort(logged, count, sizeof(*logged), compare_times);
    for (struct gc_pause *earlier = model->pauses.items; earlier < logged; earlier++) {
        struct gc_pause *counterpart = find_counterpart(logged, count, earlier);
        if (counterpart && (!is_exact || counterpart->length_ns == earlier->length_ns)) {
            complete_pause(counterpart, earlier);
            earlier->start_ns = DROPPED_NS;
        }
    }
    return sweep(TIMED(model->pauses));
}

/* Sources split phases in different ways, so over its span the log's replace all others. */
static size_t replace_in_span(struct timed_array array, size_t first_logged, struct span span)
{
    for (size_t i = 0; i < first_logged && first_logged < *array.count; i++) {
        if (compare_time_to_span(start_at(array, i), &span) == 0) {
            *start_at(array, i) = DROPPED_NS;
        }
    }
    return sweep(array);
}

size_t log_tail_replace_repeats(struct model *model, struct log_tail *tail, struct span span,
                                bool is_exact)
{
    size_t repeated = replace_pauses(model, *tail, is_exact);

    tail->pauses -= repeated;
    if (repeated > 0) {
        tail->phases -= replace_in_span(TIMED(model->phases), tail->phases, span);
        tail->safepoints -= replace_in_span(TIMED(model->safepoints), tail->safepoints, span);
    }
    return repeated;
}
