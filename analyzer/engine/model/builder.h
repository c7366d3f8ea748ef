/* How readers fill a model. Everything is copied, and things may be added in any order.
 *
 * If memory runs out, a call sets `model->failed` and returns id 0, so a reader need not check.
 * Times and lengths are clamped to 0..MODEL_TIME_LIMIT, so that queries can add two of them. */
#ifndef ANALYZER_ENGINE_MODEL_BUILDER_H
#define ANALYZER_ENGINE_MODEL_BUILDER_H

#include "analyzer/engine/model/model.h"

#define MODEL_TIME_LIMIT (INT64_MAX / 2 - 1)
#define ALL_EVENTS ((1U << EVENT_KIND_COUNT) - 1)

/* For numbers from a file, which can be anything. An overflow gives the largest number. */
static inline int64_t saturated_sum(int64_t first, int64_t second)
{
    int64_t sum;
    return __builtin_add_overflow(first, second, &sum) ? INT64_MAX : sum;
}

static inline int64_t saturated_product(int64_t first, int64_t second)
{
    int64_t product;
    return __builtin_mul_overflow(first, second, &product) ? INT64_MAX : product;
}

/* A further bit of `wanted_events`: a reader may add up events that differ only in their time. */
#define TOTALS_ONLY (1U << EVENT_KIND_COUNT)

/* An empty model that wants all events, or NULL. The caller ends it with model_destroy. */
struct model *model_create(void);
void model_destroy(struct model *model);

/* As model_create, but without even the ids that every model has: for restoring a whole one. */
struct model *model_create_blank(void);

/* Sorts everything by time and sets the extent. Queries need a finished model. False if memory ran
 * out at any point. */
bool model_finish(struct model *model);

/* How much of a model was there when it was last finished. It starts zeroed;
 * free(request_names.items) releases it. */
struct finished_part {
    size_t events[EVENT_KIND_COUNT];
    size_t requests;
    size_t functions;
    ARRAY(uint32_t) request_names; /* by request: the string on its record, or 0 */
};

/* model_finish for a model that keeps growing. It spares most of the work on `part`, and then makes
 * that the whole. */
bool model_finish_added(struct model *model, struct finished_part *part);

/* For a model that has changed since it was queried. Views of it no longer hold. */
void model_forget_memo(struct model *model);

/* The part of model_finish that sorts and joins the spans, and sets the extent. */
void model_join_spans(struct model *model);

/* The nearest value in 0..MODEL_TIME_LIMIT. */
int64_t model_clamp(int64_t value);

/* Ids of equal things are equal. Ill-formed UTF-8 is mended. */
uint32_t model_string(struct model *model, const char *text);
uint32_t model_string_sized(struct model *model, const char *bytes, size_t size);
uint32_t model_function(struct model *model, struct function function);
uint32_t model_code(struct model *model, const struct code *code);
uint32_t model_frame(struct model *model, uint32_t function, uint32_t line);
uint32_t model_stack(struct model *model, const uint32_t *frames_leaf_first, size_t depth);
uint32_t model_context(struct model *model, const struct label_list *labels);

/* model_stack for many stacks at once, none of them empty. A key holds a stack's frames. */
void model_stacks(struct model *model, const struct interned *keys, size_t count, uint32_t *ids);

/* The context with `label` in place of those that have its key. */
uint32_t model_context_with(struct model *model, uint32_t context, struct label label);

/* The context of a thread and one label of text, or none if `value` is empty. */
uint32_t model_simple_context(struct model *model, uint32_t thread, uint32_t key, uint32_t value);

/* The frame of a FUNCTION_MARKER, such as "[truncated]". */
uint32_t model_marker_frame(struct model *model, const char *name);

/* Says which JVM run the threads and snapshots that follow belong to. Files of one run give the
 * same `identity`. Until a reader calls this, each file is a process of its own. */
void model_enter_process(struct model *model, const char *identity);

/* The id of the current process's thread that the reader knows as `key`. The thread takes this
 * description; of two starts it keeps the earlier. `thread.process` is ignored. */
uint32_t model_thread(struct model *model, uint64_t key, struct thread thread);

/* The id of the current process's request that the reader knows as `key`; 0 for a key of 0. */
uint32_t model_request(struct model *model, uint64_t key);

/* Makes a call of model_request with this key quicker, if it comes a little later. */
void model_prefetch_request(const struct model *model, uint64_t key);

/* Whether the command uses events of this kind. A reader may skip the others. */
bool model_wants(const struct model *model, enum event_kind kind);

/* Says what the values of the events that follow measure, and warns if earlier ones differ. */
void model_set_unit(struct model *model, enum event_kind kind, enum unit unit);

/* Lowers what the events of this kind tell of their error. */
void model_limit_error_basis(struct model *model, enum event_kind kind, enum error_basis basis);

/* Drops an event that is not wanted or whose value is not positive. */
void model_add_event(struct model *model, enum event_kind kind, struct event event);

/* Says that the events of this kind and time are all that was in use in the current process. */
void model_add_snapshot(struct model *model, enum event_kind kind, int64_t time_ns);

/* If the pause's `heap` is not known but both generations are, it becomes their sum. */
void model_add_pause(struct model *model, struct gc_pause pause);
void model_add_phase(struct model *model, struct gc_phase phase);
void model_add_record(struct model *model, enum record_kind kind, struct record record);

/* A RECORD_SAFEPOINT. `operation` is a string, and the time to reach it may be UNKNOWN_AMOUNT. */
void model_add_safepoint(struct model *model, int64_t start_ns, int64_t length_ns,
                         int64_t time_to_reach_ns, uint32_t operation);

/* Drops a negative value, which is an unknown one. */
void model_add_gauge(struct model *model, const char *name, struct gauge gauge);

/* Adds the heap's levels at both ends of a phase, if it knows them, to the gauges. */
void model_add_heap_levels(struct model *model, struct gc_phase phase);

/* Says that the input covers this time. Every reader that knows a duration calls it. */
void model_add_span(struct model *model, int64_t start_ns, int64_t end_ns);

/* model_add_span for a file that is the only record of its JVM in that time. */
void model_add_replica_span(struct model *model, int64_t start_ns, int64_t end_ns);

/* A later fact replaces one with the same key. */
void model_set_fact(struct model *model, const char *key, const char *value);

/* These set a fact only if it has no value yet, and the value is not empty or 0. */
void model_offer_fact(struct model *model, const char *key, const char *value);
void model_offer_number(struct model *model, const char *key, int64_t value);

/* Adds a sentence, shown with every result, on what is missing or less exact. Repeats are dropped.
 */
void model_warn(struct model *model, const char *format, ...) PRINTF_LIKE(2);

/* The same, for a warning that only answers on these topics show. */
void model_warn_of(struct model *model, uint32_t topics, const char *format, ...) PRINTF_LIKE(3);

void model_add_loss(struct model *model, struct loss loss);

/* Counts a line that looked like a GC line and was not understood, and keeps the first few. */
void model_add_unparsed_line(struct model *model, const char *path, uint64_t number,
                             const char *text, size_t size);

#endif
