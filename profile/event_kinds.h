/*
 * The kinds of sampled event. The agent writes by this table, and the analyzer's readers, metrics,
 * exports, `history` and `push` go by it. A new kind is a constant here and a row in event_kinds.c.
 */
#ifndef PROFILE_EVENT_KINDS_H
#define PROFILE_EVENT_KINDS_H

#include "base/units.h"

/* In the order of their pprof columns, so a new kind goes last. */
enum event_kind {
    EVENT_CPU,
    EVENT_WALL,
    EVENT_ALLOC,
    EVENT_LIVE,
    EVENT_LOCK,
    EVENT_GC_PAUSE,
    EVENT_EXCEPTION,
    EVENT_NATIVE,
    EVENT_NATIVE_ALLOC,
    EVENT_KIND_COUNT,
};

/* The metrics after "cpu", for help texts. A test holds this to the table. */
#define OTHER_METRIC_NAMES                                                                         \
    "wall, alloc, alloc-objects, live, lock, exceptions, native, native-alloc"

enum event_shape {
    SHAPE_POINT,    /* counts wholly at its time */
    SHAPE_SPAN,     /* lasts for its value and ends at its time; a window takes its part */
    SHAPE_SNAPSHOT, /* one site of the snapshot that has the same time and process */
    SHAPE_COPY,     /* repeats other records for pprof's sake; our readers skip it */
};

/* A sum of events that a user can ask for. */
struct event_metric {
    const char *name;  /* the value of --metric; NULL if there is no such metric */
    const char *title; /* starts a sentence */
};

struct event_kind_description {
    uint32_t file_number; /* Sample.kind, which never changes once it is released */
    enum event_shape shape;
    enum unit unit;           /* of an event's value: nanoseconds, bytes or a count */
    bool may_not_happen;      /* a healthy recording may well have none */
    const char *value_column; /* the pprof sample type of the values */
    const char *count_column; /* that of the things that make up a value, or NULL */
    const char *count_title;  /* of those things, as the title of a column */
    struct event_metric value_metric;
    struct event_metric count_metric;
    const char *interval_fact;  /* if above 0, no events mean that none happened; or NULL */
    const char *why_none;       /* the likely causes of an input without such events */
    const char *why_none_if_on; /* the cause if the sampler was on; or NULL for the same */
    const char *blind_spot;     /* a sentence on what our sampler never sees; or NULL */
};

extern const struct event_kind_description EVENT_KINDS[EVENT_KIND_COUNT];

/* The most pprof columns that all kinds have together. */
#define MAX_EVENT_COLUMNS (2 * EVENT_KIND_COUNT)

/* The kind that a file numbers so, or EVENT_KIND_COUNT. */
enum event_kind event_kind_numbered(uint64_t file_number);

/* A value's unit as pprof and JSON name it: "nanoseconds", "bytes" or "count". */
const char *event_unit_name(enum unit unit);

#endif
