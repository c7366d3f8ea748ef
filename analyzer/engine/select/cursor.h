/* Walks a view's samples in the order of time. For the live heap they are each process's last
 * snapshot before the window's end. Usage:
 *     struct sample sample;
 *     for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);)
 * A step is inline, so that a query pays only for the fields of a sample that it reads. */
#ifndef ANALYZER_ENGINE_SELECT_CURSOR_H
#define ANALYZER_ENGINE_SELECT_CURSOR_H

#include "analyzer/engine/select/view.h"

#include <math.h>

/* One event, as far as it lies in the window. */
struct sample {
    size_t index; /* in the model's events of the metric's kind */
    int64_t time_ns;
    double value;
    double variance;         /* of `value`, as an estimate of what really happened */
    double arrival_variance; /* what chance adds to that, if things happen at random times */
    bool ends_later;         /* a wait that goes on after the window, and is counted as one there */
    enum cause cause;        /* if the view splits causes */
    uint32_t samples;
    uint32_t stack;
    const struct context *context;
};

struct cursor {
    const struct view *view;
    const struct events *events;
    size_t next;
    size_t end;
    const int64_t *amounts;  /* the events' values or their counts, as the metric says */
    const int64_t *counts;   /* how many things each event stands for, or 0 */
    double span_interval_ns; /* 0 unless the events are spans of wall time */
    enum sum_kind sum_kind;
    bool splits_merged; /* the view may have only some of a merged event's members */
    struct span bounds;
    bool has_waits;       /* the events are waits for locks, of which a window takes its part */
    unsigned causes_done; /* those of the next event that have had their sample */
    double scale;         /* live: one over the number of replicas; or for fractions */
    size_t snapshot;      /* live: the next one to look at */
    uint32_t process;     /* live: of the snapshot being walked */
};

struct cursor view_cursor(const struct view *view);

/* A cursor that has no view, and serves only for cursor_weigh on whole events. */
struct cursor cursor_for_weighing(const struct model *model, enum event_kind kind,
                                  enum sum_kind sum_kind);

/* For cursor_next: the cursor at the events of the next snapshot that has any, or at its end. */
struct cursor cursor_at_next_snapshot(struct cursor cursor);

static inline bool cursor_is_at_end(const struct cursor *cursor)
{
    struct cursor ahead = cursor->next == cursor->end ? cursor_at_next_snapshot(*cursor) : *cursor;
    return ahead.next == ahead.end;
}

/* The wait that was sampled. Like it, those that it stands for ended at the event's time. */
static inline struct span lock_event_span(const struct events *events, size_t index)
{
    int64_t count = events->count[index] > 0 ? events->count[index] : 1;
    int64_t length_ns =
        events->merged ? events->merged[index].length_ns : events->value[index] / count;
    return (struct span){events->time_ns[index] - length_ns, events->time_ns[index]};
}

static inline bool cursor_selects(const struct cursor *cursor, size_t index,
                                  const struct context *context)
{
    const struct view *view = cursor->view;
    const struct events *events = cursor->events;
    if (events->age_ms && view->model->threads.items[context->thread].process != cursor->process &&
        context->thread != 0) {
        return false;
    }
    if (view->keeps_request && !(events->request && view->keeps_request[events->request[index]])) {
        return false;
    }
    return view->keeps_context[events->context[index]] &&
           (!view->stacks || view->stacks[events->stack[index]].depth > 0);
}

static inline struct span wall_event_span(const struct events *events, size_t index)
{
    int64_t length_ns = events->value[index];
    if (events->merged) {
        length_ns = events->merged[index].length_ns;
    } else if (events->count[index] > 1) {
        length_ns /= events->count[index];
    }
    return (struct span){events->time_ns[index] - length_ns, events->time_ns[index]};
}

/* How many such spans a wall event stands for: more than one for a sample of virtual threads, and
 * for merged events. */
static inline double wall_event_weight(const struct events *events, size_t index)
{
    if (events->merged && events->merged[index].length_ns > 0) {
        return (double)events->value[index] / (double)events->merged[index].length_ns;
    }
    return events->count[index] > 1 ? (double)events->count[index] : 1;
}

static inline void cursor_weigh_span(const struct cursor *cursor, struct sample *sample)
{
    struct span span = wall_event_span(cursor->events, sample->index);
    int64_t length_ns = span.end_ns - span.start_ns;
    double threads = wall_event_weight(cursor->events, sample->index);
    sample->value = (double)span_overlap(span, cursor->bounds);
    /* A long span stands for one observation in each interval. */
    double each = (double)length_ns / sample->samples;
    each = each < cursor->span_interval_ns ? each : cursor->span_interval_ns;
    double observations = sample->value / each + 0.5;
    sample->value *= threads;
    sample->variance = sample->value * each * threads;
    sample->samples = 1;
    if (observations >= 1) {
        sample->samples = observations < UINT32_MAX ? (uint32_t)observations : UINT32_MAX;
    }
}

static inline void cursor_weigh_point(const struct cursor *cursor, struct sample *sample)
{
    int64_t count = cursor->counts[sample->index];
    sample->value = cursor->scale * (double)cursor->amounts[sample->index];
    sample->variance = sample->value * sample->value / sample->samples;
    if (count >= sample->samples && cursor->events->error_basis == ERROR_FROM_CHANCES) {
        /* Each of the things was sampled with a chance of samples / count. */
        sample->arrival_variance = sample->variance * sample->samples / (double)count;
        sample->variance -= sample->arrival_variance;
    }
}

static inline void sample_scale(struct sample *sample, double share)
{
    sample->value *= share;
    sample->variance *= share;
    sample->arrival_variance *= share;
}

static inline void cursor_weigh_merged(const struct cursor *cursor, struct sample *sample)
{
    const struct merged_event *merged = &cursor->events->merged[sample->index];
    sample->value = cursor->scale * (double)cursor->amounts[sample->index];
    sample->variance = merged->variances[cursor->sum_kind];
    sample->arrival_variance = merged->arrival_variances[cursor->sum_kind];
    if (cursor->splits_merged && merged->members > 1) {
        /* Whether the view has it then depends on the one member that was drawn. */
        sample->variance = sample->value * sample->value;
        sample->samples = 1;
    }
    if (cursor->span_interval_ns > 0 && merged->length_ns > 0) {
        struct span span = wall_event_span(cursor->events, sample->index);
        double share = (double)span_overlap(span, cursor->bounds) / (double)merged->length_ns;
        sample_scale(sample, share);
        sample->samples = (uint32_t)fmax(1, share * sample->samples + 0.5);
    }
}

/* Sets the value and the errors of a sample that has its `index` and `samples`. */
static inline void cursor_weigh(const struct cursor *cursor, struct sample *sample)
{
    if (cursor->events->merged) {
        cursor_weigh_merged(cursor, sample);
    } else if (cursor->span_interval_ns > 0) {
        cursor_weigh_span(cursor, sample);
    } else {
        cursor_weigh_point(cursor, sample);
    }
}

static inline void cursor_cut_wait(const struct cursor *cursor, struct sample *sample)
{
    struct span wait = lock_event_span(cursor->events, sample->index);
    int64_t length_ns = wait.end_ns - wait.start_ns;
    sample->ends_later = wait.end_ns >= cursor->bounds.end_ns;
    sample_scale(sample, length_ns > 0
                             ? (double)span_overlap(wait, cursor->bounds) / (double)length_ns
                             : !sample->ends_later);
}

/* Leaves the sample its part for one cause, and comes back to the event if it has more. */
static inline void cursor_cut_cause(struct cursor *cursor, struct sample *sample)
{
    const struct view *view = cursor->view;
    struct cause_part part =
        causes_part(view->causes, sample->index, cursor->bounds,
                    view->wanted_causes & ~cursor->causes_done, view->splits_causes);
    cursor->causes_done = part.is_last ? 0 : cursor->causes_done | 1U << part.cause;
    cursor->next -= !part.is_last;
    sample->cause = part.cause;
    sample_scale(sample, part.share);
    /* Each event rounds in its own way, so that no cause is favoured and the parts add up. */
    const size_t steps = 64;
    const size_t stride = 39; /* visits every step, with neighbours far apart */
    double before = part.share_before * sample->samples +
                    ((double)(sample->index * stride % steps) + 0.5) / (double)steps;
    sample->samples =
        (uint32_t)((uint64_t)(before + part.share * sample->samples) - (uint64_t)before);
}

__attribute__((always_inline)) static inline bool cursor_next(struct cursor *cursor,
                                                              struct sample *sample)
{
    const struct events *events = cursor->events;
    for (;;) {
        if (cursor->next == cursor->end) {
            *cursor = cursor_at_next_snapshot(*cursor);
        }
        if (cursor->next == cursor->end) {
            return false;
        }
        size_t index = cursor->next++;
        *sample = (struct sample){
            .index = index,
            .time_ns = events->time_ns[index],
            .samples = events->samples[index],
            .stack = events->stack[index],
            .context = model_context_at(cursor->view->model, events->context[index]),
        };
        if (!cursor_selects(cursor, index, sample->context)) {
            continue;
        }
        cursor_weigh(cursor, sample);
        if (cursor->span_interval_ns > 0 && cursor->view->causes &&
            cursor->view->metric == METRIC_WALL) {
            cursor_cut_cause(cursor, sample);
        } else if (cursor->has_waits) {
            cursor_cut_wait(cursor, sample);
        }
        if (sample->value > 0) {
            sample->variance = events->error_basis == ERROR_UNKNOWN ? INFINITY : sample->variance;
            return true;
        }
    }
}

#endif
