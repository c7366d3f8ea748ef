/* Samples of one kind, in columns. */
#ifndef ANALYZER_ENGINE_MODEL_EVENTS_H
#define ANALYZER_ENGINE_MODEL_EVENTS_H

#include "profile/event_kinds.h"

#include <stddef.h>

/* A lock's event stands for `count` waits, of which the sampled one ended at its time. */
struct event {
    int64_t time_ns;
    int64_t value;    /* all that the event stands for, already scaled: nanoseconds or bytes */
    int64_t count;    /* the objects or waits that make up `value`; 0 if unknown, and for time */
    uint32_t samples; /* how many samples were added up to make it; 0 is taken as 1 */
    uint32_t stack;   /* from model_stack */
    uint32_t context; /* from model_context */
    uint32_t age_ms;  /* in a snapshot: the mean age of what it counts */
    uint32_t request; /* from model_request, or 0 */
};

/* What a metric adds up. */
enum sum_kind {
    SUM_OF_VALUES,
    SUM_OF_COUNTS,
    SUM_KIND_COUNT,
};

/* More about an event that stands for several: see input/thinning/thinning.h. */
struct merged_event {
    int64_t length_ns; /* of the member that it takes its time from, if that is a span or a wait */
    float variances[SUM_KIND_COUNT]; /* the sums of those of its members */
    float arrival_variances[SUM_KIND_COUNT];
    uint32_t members;
    uint32_t unused; /* so that no byte is padding */
};

/* What the events tell of their sampling error, from most to least. */
enum error_basis {
    ERROR_FROM_CHANCES, /* also `samples` / `count` is the chance with which a thing was sampled */
    ERROR_FROM_SAMPLES,
    ERROR_UNKNOWN, /* `samples` means nothing, and the variance is infinite */
};

/* With UNIT_NUMBER, a value counts in parts of this size. */
#define FRACTION_PARTS 1e9

/* Sorted by time once the model is finished. */
struct events {
    size_t length;
    size_t capacity;
    int64_t *time_ns;
    int64_t *value;
    int64_t *count;
    uint32_t *samples;
    uint32_t *stack;
    uint32_t *context;
    uint32_t *age_ms;            /* NULL but for snapshots */
    uint32_t *request;           /* NULL until an event belongs to a request */
    struct merged_event *merged; /* NULL unless the model is thinned */

    enum unit unit;    /* of `value`; see model_set_unit */
    const char *title; /* set by a reader whose values are not what the kind says, or NULL */
    int64_t largest_value;
    enum error_basis error_basis;
};

/* For code that treats all columns alike. */
struct event_column {
    void **items; /* points at NULL for a column that these events do not have */
    size_t item_size;
};

enum {
    EVENT_COLUMN_COUNT = 9
};

struct event_column events_column(struct events *events, size_t index);

/* False if memory ran out. */
bool events_append(struct events *events, enum event_kind kind, const struct event *event);

/* Overwrites one event with another. */
void events_move(struct events *events, size_t from, size_t to);

/* Frees the columns, and keeps what is known of the kind. */
void events_clear(struct events *events);

/* Removes the events whose value has been set to 0. */
void events_drop_cleared(struct events *events);

/* A stable sort, in linear time if the disorder is local. False if memory ran out. */
bool events_sort(struct events *events);

/* The same for events whose first `*sorted_length` are in order. It lowers that number to those of
 * them that stayed in their places. */
bool events_sort_added(struct events *events, size_t *sorted_length);

/* The index of the first event at or after `time_ns`, or the length. */
size_t events_search(const struct events *events, int64_t time_ns);

#endif
