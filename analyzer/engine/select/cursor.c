#include "analyzer/engine/select/cursor.h"

#include "profile/format.h"

/* Moves to the events of the next snapshot that holds at the window's end. */
static bool enter_next_snapshot(struct cursor *cursor)
{
    const struct model *model = cursor->view->model;
    while (cursor->snapshot < model->snapshots.count) {
        const struct live_snapshot *snapshot = &model->snapshots.items[cursor->snapshot++];
        if (snapshot->time_ns > cursor->bounds.end_ns) {
            return false;
        }
        if (cursor->events == &model->events[snapshot->kind] &&
            snapshot->until_ns > cursor->bounds.end_ns &&
            model->process_spans.items[snapshot->process].end_ns >= cursor->bounds.start_ns) {
            cursor->next = events_search(cursor->events, snapshot->time_ns);
            cursor->end = events_search(cursor->events, snapshot->time_ns + 1);
            cursor->process = snapshot->process;
            return true;
        }
    }
    return false;
}

struct cursor cursor_at_next_snapshot(struct cursor cursor)
{
    while (enter_next_snapshot(&cursor) && cursor.next == cursor.end) {
    }
    return cursor;
}

/* The mean of replicas, while different programs add up, as for rates. */
static double live_scale(struct cursor cursor)
{
    const struct view *view = cursor.view;
    size_t jvms = 0;
    while (view->model->jvms.count > 1 && enter_next_snapshot(&cursor)) {
        jvms++;
    }
    if (jvms < 2) {
        return 1;
    }
    struct span end = {view->window.end_ns - 1, view->window.end_ns};
    int64_t other_programs =
        model_jvm_time_ns(view->model, end) - model_recorded_ns(view->model, end);
    return 1 / fmax(1, (double)jvms - (double)other_programs);
}

struct cursor cursor_for_weighing(const struct model *model, enum event_kind kind,
                                  enum sum_kind sum_kind)
{
    const struct events *events = &model->events[kind];
    struct cursor cursor = {.events = events,
                            .sum_kind = sum_kind,
                            .bounds = {-INT64_MAX / 2, INT64_MAX / 2},
                            .scale = events->unit == UNIT_NUMBER ? 1 / FRACTION_PARTS : 1};
    cursor.amounts = sum_kind == SUM_OF_COUNTS ? events->count : events->value;
    cursor.counts = EVENT_KINDS[kind].unit == UNIT_COUNT ? events->value : events->count;
    if (EVENT_KINDS[kind].shape == SHAPE_SPAN) {
        int64_t interval_ns = model_fact_number(model, EVENT_KINDS[kind].interval_fact);
        cursor.span_interval_ns = interval_ns > 0 ? (double)interval_ns : INFINITY;
    }
    cursor.has_waits = kind == EVENT_LOCK && events->unit == UNIT_NANOSECONDS &&
                       !model->is_untimed && !model_fact(model, FACT_LOCK_AT_END);
    return cursor;
}

static bool splits_merged(const struct view *view)
{
    const struct thinned *thinned = &view->model->thinned;
    struct span whole = span_intersection(thinned->window, view->model->extent);
    bool names_threads = selection_names_threads(view->selection);
    return view->window.start_ns > whole.start_ns || view->window.end_ns < whole.end_ns ||
           view->keeps_request || (names_threads && !thinned->keeps_threads);
}

struct cursor view_cursor(const struct view *view)
{
    enum event_kind kind = metric_kind(view->metric);
    struct cursor cursor = cursor_for_weighing(
        view->model, kind,
        metric_describe(view->metric).adds_counts ? SUM_OF_COUNTS : SUM_OF_VALUES);
    const struct events *events = cursor.events;
    cursor.view = view;
    cursor.bounds = view_bounds(view);
    cursor.splits_merged = events->merged && splits_merged(view);
    if (EVENT_KINDS[kind].shape == SHAPE_SNAPSHOT) {
        cursor.scale = live_scale(cursor);
        return cursor;
    }
    /* How long after the window an event can end, and still lie in it. */
    int64_t reach_ns = cursor.span_interval_ns > 0 || cursor.has_waits ? events->largest_value : 0;
    cursor.next = events_search(events, cursor.bounds.start_ns);
    cursor.end = events_search(events, cursor.bounds.end_ns + reach_ns);
    cursor.end = cursor.end > cursor.next ? cursor.end : cursor.next;
    cursor.snapshot = view->model->snapshots.count;
    return cursor;
}
