/* A selection applied to a model: the events, and the frames of their stacks, that a query sees. */
#ifndef ANALYZER_QUERY_VIEW_H
#define ANALYZER_QUERY_VIEW_H

#include "analyzer/query/metric.h"

struct name_list {
    const char *const *items;
    size_t count;
};

/* What the user asked for. Zeroed, it selects all CPU time. An empty list selects everything. */
struct selection {
    enum metric metric;
    bool has_metric; /* the user named it */
    struct name_list threads;
    struct name_list classes;
    unsigned states; /* a bit for each thread_state */
    enum tlab tlab;
    const char *root;      /* a method: only stacks through it, cut off above it */
    struct name_list hide; /* frames that are dropped, so that their callers are charged */
    struct name_list own;  /* packages; if there are any, all other frames are dropped */
    bool uses_patterns;    /* names are POSIX extended regular expressions */
};

/* A value: copy it to vary its window or metric. Its tables belong to view_open's arena. */
struct view {
    const struct model *model;
    const struct selection *selection;
    enum metric metric;
    struct span window; /* inside the model's extent */
    const bool *keeps_context;
    const bool *keeps_stack;
    const uint8_t *frame_roles;
    const struct stack *stacks; /* as cut by root, hide and own; NULL if they are the model's */
};

/* One event, as far as it lies in the window. */
struct sample {
    size_t index; /* in the model's events of the metric's kind */
    int64_t time_ns;
    double value;
    double variance; /* of `value`, as an estimate of what really happened */
    uint32_t samples;
    uint32_t stack;
    const struct context *context;
};

struct cursor {
    const struct view *view;
    const struct events *events;
    size_t next;
    size_t end;
    double wall_interval_ns;
    size_t snapshot; /* live: the snapshots before this one have not been looked at */
};

/* Opens a view of the whole model, which like `selection` must outlive it. Fails if a name matches
 * nothing, and then suggests near ones. */
bool view_open(struct view *view, const struct model *model, const struct selection *selection,
               struct arena *arena, struct error *error);

struct view view_with_metric(const struct view *view, enum metric metric);
struct view view_with_window(const struct view *view, struct span window);

/* Whether something at this time is in the window. What an input holds from outside its own extent
 * counts as being at that edge, so that neighbouring windows add up to the whole. */
bool view_contains(const struct view *view, int64_t time_ns);

/* The seconds of the window that were recorded; 0 if the input has no duration. */
double view_seconds(const struct view *view);

/* The stack as the selection cuts it. It is never empty. */
static inline struct stack view_stack(const struct view *view, uint32_t stack)
{
    return view->stacks ? view->stacks[stack] : model_stack_at(view->model, stack);
}

/* Walks the view's samples in the order of time. For the live heap they are each process's last
 * snapshot before the window's end. Usage:
 *     struct sample sample;
 *     for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) */
struct cursor view_cursor(const struct view *view);
bool cursor_next(struct cursor *cursor, struct sample *sample);

#endif
