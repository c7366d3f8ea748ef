#include "analyzer/formats/gclog/line_up.h"

#include <stdlib.h>
#include <string.h>

#define LENGTH_ERROR_NS (300 * NS_PER_MICROSECOND)
#define LENGTH_ERROR_DIVISOR 10
/* A busy machine can hold up a log's line for this long. */
#define MAX_RUN_GAP_NS (20 * NS_PER_MILLISECOND)
#define MAX_RUN_PAUSES 256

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
    return (struct log_tail){model->pauses.count, model->phases.count,
                             model->records[RECORD_SAFEPOINT].count};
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
    shift_from(TIMED(model->records[RECORD_SAFEPOINT]), tail.safepoints, shift_ns);
}

void log_tail_drop(struct model *model, struct log_tail tail)
{
    model->pauses.count = tail.pauses;
    model->phases.count = tail.phases;
    model->records[RECORD_SAFEPOINT].count = tail.safepoints;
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

    return (*(const int64_t *)time_ns > span->end_ns + GCLOG_STAMP_ERROR_NS) -
           (*(const int64_t *)time_ns < span->start_ns - GCLOG_STAMP_ERROR_NS);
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
    cut_from(model, TIMED(model->records[RECORD_SAFEPOINT]), tail.safepoints);
    return cut_from(model, TIMED(model->pauses), tail.pauses);
}

bool pauses_have_like_length(const struct gc_pause *left, const struct gc_pause *right)
{
    return llabs(left->length_ns - right->length_ns) <=
           LENGTH_ERROR_NS + left->length_ns / LENGTH_ERROR_DIVISOR;
}

static int compare_overlap(const void *wanted, const void *item)
{
    const struct gc_pause *left = wanted;
    const struct gc_pause *right = item;

    return (left->start_ns - GCLOG_STAMP_ERROR_NS > right->start_ns + right->length_ns) -
           (left->start_ns + left->length_ns < right->start_ns - GCLOG_STAMP_ERROR_NS);
}

/* How alike two pauses must be to count as one. All but the last must overlap. */
enum likeness {
    SAME_LENGTH,
    LIKE_LENGTH_AND_KIND,
    LIKE_LENGTH,
    ANY_LENGTH, /* one timer included a wait that the other did not, or two pauses */
    NEARBY,     /* a pause of the file next to this one has taken its counterpart */
};

static bool have_same_kind(const struct gc_pause *left, const struct gc_pause *right)
{
    return left->kind == right->kind && (left->name == right->name || !left->name || !right->name);
}

static bool is_alike(const struct gc_pause *left, const struct gc_pause *right,
                     enum likeness likeness)
{
    /* Two logs give one pause the same length and number. */
    if (right->log_number > 0) {
        return left->length_ns == right->length_ns && left->gc_id == right->gc_id;
    }
    /* Pauses of a few microseconds can have a neighbour's length by chance. */
    if (likeness < LIKE_LENGTH && !have_same_kind(left, right)) {
        return false;
    }
    if (likeness == SAME_LENGTH) {
        return left->length_ns == right->length_ns;
    }
    return likeness >= ANY_LENGTH || pauses_have_like_length(left, right);
}

/* A log has starts to a millisecond and lengths to a microsecond, so lengths say more. */
static double distance(const struct gc_pause *left, const struct gc_pause *right)
{
    const double length_weight = 5;

    return (double)llabs(left->start_ns - right->start_ns) +
           length_weight * (double)llabs(left->length_ns - right->length_ns);
}

/* Returns the index of the nearest pause that is not taken and is like `logged`, or the count. */
static size_t find_counterpart(const struct gc_pause *pauses, size_t count, const bool *is_taken,
                               const struct gc_pause *logged, enum likeness likeness)
{
    const ptrdiff_t neighbours = 16;
    int64_t slack_ns = likeness == NEARBY ? GCLOG_STAMP_ERROR_NS : 0;
    struct gc_pause reach = {.start_ns = logged->start_ns - slack_ns,
                             .length_ns = logged->length_ns + 2 * slack_ns};
    const struct gc_pause *found = bsearch(&reach, pauses, count, sizeof(*pauses), compare_overlap);
    size_t best = count;

    for (ptrdiff_t step = -neighbours; found && step <= neighbours; step++) {
        size_t index = (size_t)(found - pauses + step);
        if (index < count && !is_taken[index] && compare_overlap(&reach, &pauses[index]) == 0 &&
            is_alike(logged, &pauses[index], likeness) &&
            (best == count || distance(logged, &pauses[index]) < distance(logged, &pauses[best]))) {
            best = index;
        }
    }
    return best;
}

/* The index of the first pause that does not start before `time_ns`. */
static size_t first_from(const struct gc_pause *pauses, size_t count, int64_t time_ns)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (pauses[middle].start_ns < time_ns) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/* Returns the first recorded pause that is free in the direction `step`, or the count. */
static size_t find_left_over(const struct gc_pause *pauses, size_t count, const bool *is_taken,
                             const struct gc_pause *logged, ptrdiff_t step)
{
    const struct gc_pause *last = logged;
    size_t index = first_from(pauses, count, logged->start_ns) - (step < 0);

    for (int i = 0; i < MAX_RUN_PAUSES && index < count; i++, index += (size_t)step) {
        const struct gc_pause *earlier = step > 0 ? last : &pauses[index];
        const struct gc_pause *later = step > 0 ? &pauses[index] : last;
        if (later->start_ns - earlier->start_ns - earlier->length_ns > MAX_RUN_GAP_NS) {
            break;
        }
        if (!is_taken[index] && pauses[index].log_number == 0) {
            return index;
        }
        last = &pauses[index];
    }
    return count;
}

/*
 * In a run of pauses that are closer than the stamps can tell, each may have taken its neighbour's
 * counterpart. Then one logged pause finds none, and a recorded one is left over further along.
 */
static void take_left_overs(const struct model *model, size_t first_logged, bool *is_taken)
{
    const struct gc_pause *pauses = model->pauses.items;

    for (size_t i = first_logged; i < model->pauses.count; i++) {
        if (is_taken[i]) {
            continue;
        }
        size_t before = find_left_over(pauses, first_logged, is_taken, &pauses[i], -1);
        size_t after = find_left_over(pauses, first_logged, is_taken, &pauses[i], 1);
        bool is_after_nearer = after < first_logged && (before == first_logged ||
                                                        distance(&pauses[i], &pauses[after]) <
                                                            distance(&pauses[i], &pauses[before]));
        size_t found = is_after_nearer ? after : before;
        if (found < first_logged) {
            is_taken[found] = true;
        }
    }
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

/* Each of the log's pauses replaces one at most, and the best likenesses are paired first. */
static size_t replace_pauses(struct model *model, struct log_tail tail, enum likeness loosest)
{
    struct gc_pause *pauses = model->pauses.items;

    if (tail.pauses == 0) {
        return 0;
    }
    bool *is_taken = calloc(model->pauses.count, sizeof(*is_taken));
    if (!is_taken) {
        model->failed = true;
        return 0;
    }
    array_sort(pauses, tail.pauses, sizeof(*pauses), compare_leading_times);
    for (enum likeness likeness = SAME_LENGTH; likeness <= loosest; likeness++) {
        for (size_t i = tail.pauses; i < model->pauses.count; i++) {
            size_t found =
                is_taken[i] ? tail.pauses
                            : find_counterpart(pauses, tail.pauses, is_taken, &pauses[i], likeness);
            if (found < tail.pauses) {
                complete_pause(&pauses[i], &pauses[found]);
                is_taken[i] = true;
                is_taken[found] = true;
            }
        }
    }
    if (loosest == NEARBY) {
        take_left_overs(model, tail.pauses, is_taken);
    }
    for (size_t i = 0; i < tail.pauses; i++) {
        pauses[i].start_ns = is_taken[i] ? DROPPED_NS : pauses[i].start_ns;
    }
    free(is_taken);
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

static int compare_time_to_record(const void *time_ns, const void *item)
{
    const struct record *record = item;

    return (*(const int64_t *)time_ns > record->start_ns + record->length_ns) -
           (*(const int64_t *)time_ns < record->start_ns);
}

/* No log names the thread that a safepoint waited for. Such a safepoint is longer than the error of
 * a log's stamps, so its middle lies in the logged one. */
static void copy_late_threads(struct model *model, size_t first_logged)
{
    struct record *safepoints = model->records[RECORD_SAFEPOINT].items;
    size_t logged_count = model->records[RECORD_SAFEPOINT].count - first_logged;

    for (size_t i = 0; i < first_logged; i++) {
        int64_t middle_ns = safepoints[i].start_ns + safepoints[i].length_ns / 2;
        struct record *logged = safepoints[i].stack
                                    ? bsearch(&middle_ns, safepoints + first_logged, logged_count,
                                              sizeof(*safepoints), compare_time_to_record)
                                    : NULL;
        if (logged) {
            logged->context = safepoints[i].context;
            logged->stack = safepoints[i].stack;
        }
    }
}

size_t log_tail_replace_repeats(struct model *model, struct log_tail *tail, struct span span,
                                bool is_exact)
{
    size_t repeated = replace_pauses(model, *tail, is_exact ? SAME_LENGTH : NEARBY);

    tail->pauses -= repeated;
    if (repeated > 0) {
        tail->phases -= replace_in_span(TIMED(model->phases), tail->phases, span);
    }
    /* A log beside a recording may have no pause at all, as one of -Xlog:safepoint alone. */
    if (repeated > 0 || !is_exact) {
        copy_late_threads(model, tail->safepoints);
        tail->safepoints -=
            replace_in_span(TIMED(model->records[RECORD_SAFEPOINT]), tail->safepoints, span);
    }
    return repeated;
}
