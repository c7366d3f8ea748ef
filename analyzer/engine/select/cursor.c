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

struct cursor view_cursor(const struct view *view)
{
    enum event_kind kind = metric_kind(view->metric);
    const struct events *events = &view->model->events[kind];
    struct cursor cursor = {
        .view = view, .events = events, .bounds = view_bounds(view), .scale = 1};
    cursor.scale /= events->unit == UNIT_NUMBER ? FRACTION_PARTS : 1;
    cursor.amounts = metric_describe(view->metric).adds_counts ? events->count : events->value;
    cursor.counts = EVENT_KINDS[kind].unit == UNIT_COUNT ? events->value : events->count;
    if (EVENT_KINDS[kind].shape == SHAPE_SNAPSHOT) {
        cursor.scale = live_scale(cursor);
        return cursor;
    }
    int64_t reach_ns = 0; /* how long after the window an event can end, and still lie in it */
    if (EVENT_KINDS[kind].shape == SHAPE_SPAN) {
        int64_t interval_ns = model_fact_number(view->model, EVENT_KINDS[kind].interval_fact);
        cursor.span_interval_ns = interval_ns > 0 ? (double)interval_ns : INFINITY;
        reach_ns = events->largest_value;
    }
    cursor.has_waits = kind == EVENT_LOCK && events->unit == UNIT_NANOSECONDS &&
                       !view->model->is_untimed && !model_fact(view->model, FACT_LOCK_AT_END);
    reach_ns = cursor.has_waits ? events->largest_value : reach_ns;
    cursor.next = events_search(events, cursor.bounds.start_ns);
    cursor.end = events_search(events, cursor.bounds.end_ns + reach_ns);
    cursor.end = cursor.end > cursor.next ? cursor.end : cursor.next;
    cursor.snapshot = view->model->snapshots.count;
    return cursor;
}
