/* The samples of consecutive batches, added up by stack for each of Pyroscope's profile types. */
#ifndef ANALYZER_PUSH_INTERVAL_H
#define ANALYZER_PUSH_INTERVAL_H

#include "analyzer/formats/pprof/stream.h"
#include "analyzer/push/types.h"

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
    } types[MAX_PUSH_TYPES];
};

/* Adds the stream's current batch. If that is damaged, sets the stream's status and returns false,
 * after adding the samples that came before the damage. */
bool interval_add_batch(struct interval *interval, struct recording_stream *stream);

/* Releases the sums, and leaves the interval zeroed. */
void interval_release(struct interval *interval);

#endif
