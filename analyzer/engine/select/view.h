/* A selection applied to a model: the events, and the frames of their stacks, that a query sees. */
#ifndef ANALYZER_ENGINE_SELECT_VIEW_H
#define ANALYZER_ENGINE_SELECT_VIEW_H

#include "analyzer/engine/select/cause.h"
#include "analyzer/engine/select/metric.h"

struct name_list {
    const char *const *items;
    size_t count;
};

/* Keeps the events whose label has one of the values. An empty value stands for no such label. */
struct label_filter {
    const char *key;
    struct name_list values;
    const char *flag; /* that gave it, without its dashes */
    bool takes_names; /* a value may lack its package, and is a pattern if names are patterns */
    bool must_match;  /* a value that no event has is a mistake, and not an empty result */
};

struct label_filters {
    const struct label_filter *items;
    size_t count;
};

/* What --slower-than says. */
struct slowness {
    bool is_set;
    bool is_percentile;
    double value; /* nanoseconds, or from 0 to 100 */
};

/* What the user asked for. Zeroed, it selects all CPU time. An empty list selects everything. */
struct selection {
    enum metric metric;
    bool has_metric;         /* the user named it */
    const char *sample_type; /* what the user named, if it is no metric of ours; or NULL */
    struct name_list threads;
    struct name_list not_threads;
    struct label_filters labels; /* all of them must hold */
    unsigned causes;             /* of wall time: a bit for each cause that is kept; 0 keeps all */
    bool splits_causes;          /* wall time is grouped by its causes */
    bool names_holders;          /* lock waits are grouped by their holders */
    struct slowness slower_than; /* only what ran for requests that took longer */
    const char *root;            /* a method: only stacks through it, cut off above it */
    const char *subject;   /* a method that is asked about, and so is never dropped; or NULL */
    struct name_list hide; /* frames that are dropped, so that their callers are charged */
    struct name_list own;  /* packages; other frames are dropped, as are stacks without them */
    bool is_java_only; /* native and stub frames are dropped from stacks that have Java frames */
    bool shows_signatures; /* for the model, when it is read */
    bool uses_patterns;    /* names are POSIX extended regular expressions */
};

static inline bool selection_names_threads(const struct selection *selection)
{
    return selection->threads.count > 0 || selection->not_threads.count > 0;
}

/* A value: copy it to vary its window or metric. Its tables belong to view_open's arena. */
struct view {
    const struct model *model;
    const struct selection *selection;
    enum metric metric;
    struct span window; /* inside the model's extent */
    const char *input;  /* as words of a shell command, for suggesting one; "" at first */
    bool lacks_a_name;  /* a name of the selection matches nothing */
    const bool *keeps_context;
    const bool *keeps_endpoint;  /* by context, as far as the request's name goes; NULL keeps all */
    const bool *keeps_request;   /* by the id of a request; NULL if any event will do */
    double slower_than_ns;       /* with `keeps_request`, the time that they all exceed */
    const struct causes *causes; /* NULL unless wall time is selected or grouped by its causes */
    unsigned wanted_causes;      /* with `causes` */
    bool splits_causes;          /* a wall event gives a sample for each of its causes */
    const struct stack *stacks;  /* as the selection cuts or empties them; NULL if it does not */
};

/* Marks the functions that `name` stands for as a method, in a table by function id that lives in
 * the arena. A name without its package will do, if it is not ambiguous. NULL on failure. */
const bool *view_find_method(const struct view *view, const char *name, struct arena *arena,
                             struct error *error);

/* Opens a view of the whole model, which like `selection` must outlive it. Fails if a name matches
 * nothing, and then suggests near ones; the view is then usable, and `lacks_a_name`. */
bool view_open(struct view *view, const struct model *model, const struct selection *selection,
               struct arena *arena, struct error *error);

/* Adds a filter to the selection, unless it has no values. If memory runs out, the arena fails. */
void selection_add_filter(struct selection *selection, struct label_filter filter,
                          struct arena *arena);

/* Adds a value to the selection's filter from --label on this key, which it first makes if need be.
 * Both strings must outlive the selection. */
void selection_add_label(struct selection *selection, const char *key, const char *value,
                         struct arena *arena);

/* The view with only the events whose context passes `keeps`. If memory runs out, the arena fails.
 */
struct view view_with_contexts(const struct view *view,
                               bool (*keeps)(const struct context *context), struct arena *arena);

/* The view's window and metric, with no filter. If memory runs out, the arena fails. */
struct view view_unfiltered(const struct view *view, struct arena *arena);

/* The view's window and metric with every sample, for sharing out a time that no filter narrows.
 * --hide, --java and --own still say which frames are charged. If memory runs out, the arena fails.
 */
struct view view_with_every_sample(const struct view *view, struct arena *arena);

/* The view without --request and --slower-than. If memory runs out, the arena fails. */
struct view view_of_any_request(const struct view *view, struct arena *arena);

/* The view of wall time, whose samples each have one cause. If memory runs out, the arena fails. */
struct view view_with_causes(const struct view *view, struct arena *arena);

static inline bool view_selects_requests(const struct view *view)
{
    return view->keeps_request || view->keeps_endpoint;
}

/* What --metric calls the view's values. */
static inline const char *view_metric_name(const struct view *view)
{
    const char *type = view->selection->sample_type;
    return type ? type : metric_describe(view->metric).name;
}

struct view view_with_metric(const struct view *view, enum metric metric);
struct view view_with_window(const struct view *view, struct span window);

/* Whether something at this time is in the window. What an input holds from outside its own extent
 * counts as being at that edge, so that neighbouring windows add up to the whole. */
bool view_contains(const struct view *view, int64_t time_ns);

/* The window, open where it reaches the edge of the input. */
struct span view_bounds(const struct view *view);

/* The seconds of the window that were recorded, by each replica; 0 if the input has no duration. */
double view_seconds(const struct view *view);

/* What a rate of `metric` is divided by: view_seconds, less the recordings that did not sample it.
 */
double view_metric_seconds(const struct view *view, enum metric metric);

/* Whether the view's metric was being sampled in its window, so that no samples mean none. */
bool view_was_sampled(const struct view *view);

/* The time as an offset from the input's start. */
double view_offset(const struct view *view, int64_t time_ns);

/* The input and this window as an argument of a command: "run.pb.gz@10s..20s". */
const char *view_argument(const struct view *view, struct arena *arena);

/* The stack as the selection cuts it. It is empty only if no sample of the view has it. */
static inline struct stack view_stack(const struct view *view, uint32_t stack)
{
    return view->stacks ? view->stacks[stack] : model_stack_at(view->model, stack);
}

#endif
