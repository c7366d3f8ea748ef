/* Samples of one kind, in columns. */
#ifndef ANALYZER_ENGINE_MODEL_EVENTS_H
#define ANALYZER_ENGINE_MODEL_EVENTS_H

#include "base/units.h"

#include <stddef.h>

enum event_kind {
    EVENT_CPU,
    EVENT_WALL, /* a span of `value` nanoseconds that ends at its time */
    EVENT_ALLOC,
    EVENT_LIVE, /* one site of the snapshot that has the same time and process */
    EVENT_LOCK, /* `count` waits, the sampled one of which ended at its time */
    EVENT_KIND_COUNT,
};

struct event {
    int64_t time_ns;
    int64_t value;    /* all that the event stands for, already scaled: nanoseconds or bytes */
    int64_t count;    /* the objects or waits that make up `value`; 0 if unknown, and for time */
    uint32_t samples; /* how many samples were added up to make it; 0 is taken as 1 */
    uint32_t stack;   /* from model_stack */
    uint32_t context; /* from model_context */
    uint32_t age_ms;  /* EVENT_LIVE: the objects' mean age */
};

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
    uint32_t *age_ms; /* NULL but for EVENT_LIVE */

    enum unit unit;    /* of `value`; see model_set_unit */
    const char *title; /* set by a reader whose values are not what the kind says, or NULL */
    int64_t largest_value;
};

/* False if memory ran out. */
bool events_append(struct events *events, enum event_kind kind, const struct event *event);

/* Removes the events whose value has been set to 0. */
void events_drop_cleared(struct events *events);

/* A stable sort, in linear time if the disorder is local. False if memory ran out. */
bool events_sort(struct events *events);

/* The index of the first event at or after `time_ns`, or the length. */
size_t events_search(const struct events *events, int64_t time_ns);

void events_release(struct events *events);

#endif
