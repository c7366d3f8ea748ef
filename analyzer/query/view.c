#include "analyzer/query/view.h"

#include "profile/format.h"

#include <math.h>

struct view view_with_metric(const struct view *view, enum metric metric)
{
    struct view changed = *view;
    changed.metric = metric;
    return changed;
}

static int64_t clamp_to(struct span span, int64_t time_ns)
{
    if (time_ns < span.start_ns) {
        return span.start_ns;
    }
    return time_ns < span.end_ns ? time_ns : span.end_ns;
}

struct view view_with_window(const struct view *view, struct span window)
{
    struct view changed = *view;
    changed.window.start_ns = clamp_to(view->model->extent, window.start_ns);
    changed.window.end_ns = clamp_to(view->model->extent, window.end_ns);
    return changed;
}

static struct span bounds_of(const struct view *view)
{
    struct span extent = view->model->extent;
    struct span window = view->window;
    if (window.end_ns <= window.start_ns && extent.end_ns > extent.start_ns) {
        return window;
    }
    return (struct span){window.start_ns <= extent.start_ns ? -INT64_MAX / 2 : window.start_ns,
                         window.end_ns >= extent.end_ns ? INT64_MAX / 2 : window.end_ns};
}

bool view_contains(const struct view *view, int64_t time_ns)
{
    struct span bounds = bounds_of(view);
    return time_ns >= bounds.start_ns && time_ns < bounds.end_ns;
}

double view_seconds(const struct view *view)
{
    return (double)model_recorded_ns(view->model, view->window) / (double)NS_PER_SECOND;
}

double view_offset(const struct view *view, int64_t time_ns)
{
    return (double)(time_ns - view->model->extent.start_ns);
}

const char *view_argument(const struct view *view, struct arena *arena)
{
    struct span extent = view->model->extent;
    if (view->window.start_ns <= extent.start_ns && view->window.end_ns >= extent.end_ns) {
        return view->input;
    }
    return arena_format(arena, "%s@%s..%s", view->input,
                        quantity_format(view_offset(view, view->window.start_ns), UNIT_OFFSET).text,
                        quantity_format(view_offset(view, view->window.end_ns), UNIT_OFFSET).text);
}

/* Moves to the events of the next snapshot that holds at the window's end. */
static bool enter_next_snapshot(struct cursor *cursor)
{
    const struct model *model = cursor->view->model;
    while (cursor->snapshot < model->snapshots.count) {
        const struct live_snapshot *snapshot = &model->snapshots.items[cursor->snapshot++];
        if (snapshot->time_ns > cursor->bounds.end_ns) {
            return false;
        }
        if (snapshot->until_ns > cursor->bounds.end_ns &&
            model->process_spans.items[snapshot->process].end_ns >= cursor->bounds.start_ns) {
            cursor->next = events_search(cursor->events, snapshot->time_ns);
            cursor->end = events_search(cursor->events, snapshot->time_ns + 1);
            cursor->process = snapshot->process;
            return true;
        }
    }
    return false;
}

static double live_scale(struct cursor cursor)
{
    size_t replicas = 0;
    while (cursor.view->model->replica_spans.count > 1 && enter_next_snapshot(&cursor)) {
        replicas++;
    }
    return replicas ? 1 / (double)replicas : 1;
}

struct cursor view_cursor(const struct view *view)
{
    enum event_kind kind = METRICS[view->metric].kind;
    const struct events *events = &view->model->events[kind];
    struct cursor cursor = {.view = view, .events = events, .bounds = bounds_of(view), .scale = 1};
    if (kind == EVENT_LIVE) {
        cursor.scale = live_scale(cursor);
        return cursor;
    }
    int64_t reach_ns = 0; /* how long after the window an event can end, and still lie in it */
    if (kind == EVENT_WALL) {
        int64_t interval_ns = model_fact_number(view->model, FACT_WALL_INTERVAL);
        cursor.wall_interval_ns = interval_ns > 0 ? (double)interval_ns : INFINITY;
        reach_ns = events->largest_value;
    }
    cursor.next = events_search(events, cursor.bounds.start_ns);
    cursor.end = events_search(events, cursor.bounds.end_ns + reach_ns);
    cursor.snapshot = view->model->snapshots.count;
    return cursor;
}

static bool is_selected(const struct cursor *cursor, size_t index, const struct context *context)
{
    const struct view *view = cursor->view;
    const struct events *events = cursor->events;
    if (events->age_ms && view->model->threads.items[context->thread].process != cursor->process &&
        context->thread != 0) {
        return false;
    }
    return view->keeps_context[events->context[index]] && (view->states & 1U << context->state) &&
           (!view->stacks || view->stacks[events->stack[index]].depth > 0);
}

static void weigh_span(const struct cursor *cursor, struct sample *sample, int64_t length_ns)
{
    struct span span = {sample->time_ns - length_ns, sample->time_ns};
    sample->value = (double)span_overlap(span, cursor->bounds);
    /* A long span stands for one observation in each interval. */
    double each = fmin((double)length_ns / sample->samples, cursor->wall_interval_ns);
    sample->variance = sample->value * each;
    sample->samples = (uint32_t)fmax(1, fmin(round(sample->value / each), UINT32_MAX));
}

static void weigh(const struct cursor *cursor, struct sample *sample)
{
    const struct view *view = cursor->view;
    const struct metric_description *metric = &METRICS[view->metric];
    int64_t value = cursor->events->value[sample->index];
    int64_t count = cursor->events->count[sample->index];
    sample->value = cursor->scale * (double)(metric->adds_counts ? count : value);
    sample->arrival_variance = 0;
    if (metric->kind == EVENT_WALL) {
        weigh_span(cursor, sample, value);
        return;
    }
    sample->variance = sample->value * sample->value / sample->samples;
    if (count >= sample->samples && !view->model->is_untimed) {
        /* Each of the things was sampled with a chance of samples / count. */
        sample->arrival_variance = sample->variance * sample->samples / (double)count;
        sample->variance -= sample->arrival_variance;
    }
}

bool cursor_next(struct cursor *cursor, struct sample *sample)
{
    const struct events *events = cursor->events;
    while (cursor->next < cursor->end || enter_next_snapshot(cursor)) {
        if (cursor->next == cursor->end) {
            continue;
        }
        size_t index = cursor->next++;
        sample->context = model_context_at(cursor->view->model, events->context[index]);
        if (is_selected(cursor, index, sample->context)) {
            sample->index = index;
            sample->time_ns = events->time_ns[index];
            sample->samples = events->samples[index];
            sample->stack = events->stack[index];
            weigh(cursor, sample);
            if (sample->value > 0) {
                return true;
            }
        }
    }
    return false;
}
