#include "analyzer/push/types.h"

#include "profile/format.h"
#include "profile/lock_classes.h"

#include <string.h>

static bool is_outside_tlab(const struct model *model, const struct context *context)
{
    (void)model;
    return context_tlab(context) == TLAB_OUTSIDE;
}

/* The agent records a park only on a lock of java.util.concurrent, and under that lock's class. */
static bool is_wait_in_park(const struct model *model, const struct context *context)
{
    return is_lock_class(model_text(model, context_label(context, KEY_CLASS)));
}

/* A kind without a row here is sent under its metric's name, with its own columns. A kind with two
 * rows is split between them. */
static const struct pyroscope_name {
    enum event_kind kind;
    const char *name;
    const char *period_name;
    const char *period_fact;
    const char *count_column; /* NULL for the kind's own */
    const char *value_column;
    bool (*takes)(const struct model *model, const struct context *context); /* in a second row */
} PYROSCOPE_NAMES[] = {
    {EVENT_CPU, "process_cpu", "cpu", FACT_CPU_INTERVAL, NULL, NULL, NULL},
    {EVENT_ALLOC, "memory", "space", FACT_ALLOC_INTERVAL, "alloc_in_new_tlab_objects",
     "alloc_in_new_tlab_bytes", NULL},
    {EVENT_ALLOC, "memory", "space", FACT_ALLOC_INTERVAL, "alloc_outside_tlab_objects",
     "alloc_outside_tlab_bytes", is_outside_tlab},
    {EVENT_LIVE, "memory", "space", FACT_ALLOC_INTERVAL, NULL, NULL, NULL},
    {EVENT_NATIVE, "native_memory", "space", FACT_NATIVE_INTERVAL, NULL, NULL, NULL},
    {EVENT_NATIVE_ALLOC, "native_memory", "space", FACT_NATIVE_INTERVAL, NULL, NULL, NULL},
    {EVENT_LOCK, "mutex", "mutex", NULL, NULL, NULL, NULL},
    {EVENT_LOCK, "block", "block", NULL, NULL, NULL, is_wait_in_park},
};

/* Lists the types in the order of their kinds, and returns how many there are. */
static int list_types(struct pyroscope_name types[MAX_PUSH_TYPES])
{
    int count = 0;
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const struct event_kind_description *row = &EVENT_KINDS[kind];
        int first = count;
        for (size_t i = 0; i < COUNT_OF(PYROSCOPE_NAMES); i++) {
            if (PYROSCOPE_NAMES[i].kind == kind) {
                types[count++] = PYROSCOPE_NAMES[i];
            }
        }
        if (count == first && row->shape != SHAPE_COPY) {
            types[count++] = (struct pyroscope_name){.kind = kind,
                                                     .name = row->value_column,
                                                     .period_name = row->value_column,
                                                     .period_fact = row->interval_fact};
        }
    }
    return count;
}

int push_type_count(void)
{
    struct pyroscope_name types[MAX_PUSH_TYPES];
    return list_types(types);
}

struct push_type push_type_at(int number)
{
    struct pyroscope_name types[MAX_PUSH_TYPES];
    if (number >= list_types(types)) {
        return (struct push_type){0};
    }
    const struct pyroscope_name *named = &types[number];
    const struct event_kind_description *row = &EVENT_KINDS[named->kind];
    struct push_type type = {.name = named->name,
                             .period_name = named->period_name,
                             .period_unit =
                                 event_unit_name(named->period_fact ? row->unit : UNIT_COUNT),
                             .period_fact = named->period_fact,
                             .kind = named->kind};
    if (row->count_column) {
        const char *name = named->count_column ? named->count_column : row->count_column;
        type.columns[type.column_count++] = (struct push_column){name, "count", true};
    }
    const char *name = named->value_column ? named->value_column : row->value_column;
    type.columns[type.column_count++] =
        (struct push_column){name, event_unit_name(row->unit), false};
    return type;
}

int push_type_of(const struct model *model, enum event_kind kind, const struct context *context)
{
    struct pyroscope_name types[MAX_PUSH_TYPES];
    int count = list_types(types);
    int chosen = count;
    for (int number = 0; number < count; number++) {
        if (types[number].kind == kind &&
            (!types[number].takes || types[number].takes(model, context))) {
            chosen = number;
        }
    }
    return chosen;
}
