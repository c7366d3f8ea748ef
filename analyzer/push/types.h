/* Pyroscope's profile types, numbered in the order in which they are sent. */
#ifndef ANALYZER_PUSH_TYPES_H
#define ANALYZER_PUSH_TYPES_H

#include "analyzer/engine/model/model.h"

enum {
    MAX_PUSH_TYPES = 2 * EVENT_KIND_COUNT,
    MAX_PUSH_COLUMNS = 2,
};

struct push_column {
    const char *name;
    const char *unit;
    bool is_count; /* of the things that make up the value */
};

struct push_type {
    const char *name; /* the label __name__; NULL from push_type_count() on */
    const char *period_name;
    const char *period_unit;
    const char *period_fact; /* or NULL for a period of 1 */
    enum event_kind kind;
    size_t column_count;
    struct push_column columns[MAX_PUSH_COLUMNS];
};

int push_type_count(void);

struct push_type push_type_at(int number);

/* The number of the type that an event belongs to, or push_type_count() if it is not sent. */
int push_type_of(const struct model *model, enum event_kind kind, const struct context *context);

#endif
