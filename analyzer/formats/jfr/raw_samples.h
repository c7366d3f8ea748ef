/* A chunk's samples of one type, decoded but not yet in the model. */
#ifndef ANALYZER_FORMATS_JFR_RAW_SAMPLES_H
#define ANALYZER_FORMATS_JFR_RAW_SAMPLES_H

#include "base/array.h"
#include "jfr/metadata.h"

struct raw_sample {
    int64_t time_ns;
    int64_t amount; /* what these two are depends on the sample_type */
    int64_t extra;
    union {
        uint64_t stack_key; /* until decode_stacks has run */
        uint32_t stack;     /* in decoded_chunk.stacks, or NO_ID */
    };
    uint32_t labels;  /* in decoded_chunk.labels */
    uint32_t repeats; /* further samples just like it, at other times */
};

/* What one of our own exports says that a sample stands for. */
struct exact_weight {
    size_t sample;
    int64_t value;
    int64_t count;
    int64_t request; /* its id in the file, or 0 */
};

struct raw_samples {
    ARRAY(struct raw_sample) samples;
    ARRAY(struct exact_weight) weights;
    const struct jfr_field *thread_field;
    const struct jfr_field *stack_field;
    const struct jfr_field *label_field;
    const struct jfr_field *extra_field;
    bool is_untimed; /* each has the time of the chunk's start, so their order is free */
};

#endif
