/* The samples of consecutive batches, added up by stack for each of Pyroscope's profile types. */
#ifndef ANALYZER_PUSH_INTERVAL_H
#define ANALYZER_PUSH_INTERVAL_H

#include "analyzer/formats/pprof/stream.h"
#include "profile/format.h"

enum push_type {
    PUSH_CPU,
    PUSH_WALL,
    PUSH_ALLOC_INSIDE,
    PUSH_ALLOC_OUTSIDE,
    PUSH_LIVE,
    PUSH_MONITORS,
    PUSH_PARKS,
    PUSH_TYPE_COUNT,
};

enum {
    MAX_PUSH_COLUMNS = 2
};

struct push_column {
    const char *name;
    const char *unit;
    enum format_value source;
};

struct push_type_description {
    const char *name; /* the label __name__ */
    const char *period_name;
    const char *period_unit;
    const char *period_fact; /* or NULL for a period of 1 */
    size_t column_count;
    struct push_column columns[MAX_PUSH_COLUMNS];
};

extern const struct push_type_description PUSH_TYPES[PUSH_TYPE_COUNT];

struct stack_sum {
    uint32_t stack; /* in the stream's model */
    int64_t values[MAX_PUSH_COLUMNS];
};

/* Starts zeroed. The same batches always give the same sums in the same order. */
struct interval {
    struct span span;
    struct {
        struct id_map positions; /* by stack */
        ARRAY(struct stack_sum) sums;
    } types[PUSH_TYPE_COUNT];
};

/* Adds the stream's current batch. If that is damaged, sets the stream's status and returns false,
 * after adding the samples that came before the damage. */
bool interval_add_batch(struct interval *interval, struct recording_stream *stream);

/* Releases the sums, and leaves the interval zeroed. */
void interval_clear(struct interval *interval);

#endif
