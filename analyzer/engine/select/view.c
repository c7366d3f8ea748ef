#include "analyzer/engine/select/view.h"

struct view view_with_metric(const struct view *view, enum metric metric)
{
    struct view changed = *view;
    changed.metric = metric;
    return changed;
}

struct view view_with_causes(const struct view *view, struct arena *arena)
{
    struct view changed = view_with_metric(view, METRIC_WALL);
    changed.causes = view->causes ? view->causes : causes_of(view->model, arena);
    changed.wanted_causes = view->causes ? view->wanted_causes : ALL_CAUSES;
    changed.splits_causes = true;
    return changed;
}

struct view view_with_contexts(const struct view *view,
                               bool (*keeps)(const struct context *context), struct arena *arena)
{
    struct view changed = *view;
    size_t count = view->model->contexts.keys.count;
    bool *is_kept = ARENA_NEW(arena, bool, count);
    for (uint32_t id = 0; is_kept && id < count; id++) {
        is_kept[id] = view->keeps_context[id] && keeps(model_context_at(view->model, id));
    }
    changed.keeps_context = is_kept ? is_kept : view->keeps_context;
    return changed;
}

struct view view_unfiltered(const struct view *view, struct arena *arena)
{
    static const struct selection EVERYTHING = {0};
    size_t count = view->model->contexts.keys.count;
    bool *is_kept = ARENA_NEW(arena, bool, count);
    for (size_t id = 0; is_kept && id < count; id++) {
        is_kept[id] = true;
    }
    return (struct view){.model = view->model,
                         .selection = &EVERYTHING,
                         .metric = view->metric,
                         .window = view->window,
                         .input = view->input,
                         .keeps_context = is_kept ? is_kept : view->keeps_context};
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

struct span view_bounds(const struct view *view)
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
    struct span bounds = view_bounds(view);
    return time_ns >= bounds.start_ns && time_ns < bounds.end_ns;
}

double view_seconds(const struct view *view)
{
    return (double)model_recorded_ns(view->model, view->window) / (double)NS_PER_SECOND;
}

double view_metric_seconds(const struct view *view, enum metric metric)
{
    return (double)model_sampled_ns(view->model, view->window, metric_kind(metric)) /
           (double)NS_PER_SECOND;
}

bool view_was_sampled(const struct view *view)
{
    enum event_kind kind = metric_kind(view->metric);
    if (!model_had_sampler_off(view->model, view->window, kind)) {
        return kind_was_recorded(view->model, kind);
    }
    /* A file may have samples, and not say at which interval. */
    const struct events *events = &view->model->events[kind];
    return events_search(events, view->window.start_ns + 1) <
           events_search(events, view->window.end_ns);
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
