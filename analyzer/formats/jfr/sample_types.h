/* The JFR events that become samples. To read one more, add a row to SAMPLE_TYPES. */
#ifndef ANALYZER_FORMATS_JFR_SAMPLE_TYPES_H
#define ANALYZER_FORMATS_JFR_SAMPLE_TYPES_H

#include "analyzer/formats/jfr/merge.h"
#include "profile/tiers.h"

/* A thread and a label, as the model has them. */
struct labels {
    uint32_t thread;
    uint32_t class_name;     /* string, if the label is a class */
    struct label text;       /* if the label is a text */
    enum thread_state state; /* if the label is a state */
    bool has_default_state;  /* async-profiler did not look at the thread */
    bool is_lock_class;
    uint32_t context_id[EVENT_KIND_COUNT]; /* of its events of each kind, or NO_ID */
    uint32_t cpu_context_id[TIER_COUNT];   /* the same, for CPU samples of each tier */
};

/* The sample that is being turned into events. */
struct conversion {
    struct merge *merge;
    const struct sample_type *type;
    const struct raw_sample *sample;
    const struct exact_weight *weight; /* or NULL */
    struct labels *labels;
    const uint8_t *tiers; /* by the chunk's stack */
    enum origin origin_of[EVENT_KIND_COUNT];
    bool has_inside_tlab; /* somewhere in the chunk */
    bool has_outside_tlab;
};

struct number_field {
    const char *name; /* or NULL */
    bool is_span;     /* it is converted to nanoseconds */
};

/* A label whose value is the first of an event's text fields that is not empty. */
struct text_label {
    const char *key;
    const char *fields[2];
    const char *fallback;
};

struct sample_type {
    const char *name;
    unsigned kinds; /* a bit for each event_kind that it can give */
    void (*convert)(struct conversion *conversion);
    const char *label; /* a field that holds a class, or "state"; or NULL */
    struct number_field amount;
    struct number_field extra;
    enum thread_state state;       /* that the event implies */
    bool repeats_often;            /* and two that have the same fields weigh the same */
    const struct text_label *text; /* in place of `label`, or NULL */

    /* For a number that is no integer field, or NULL. It runs while the chunk is decoded. */
    void (*complete)(struct jfr_value event, struct raw_sample *sample);
};

/* Ends with a row without a name. */
extern const struct sample_type SAMPLE_TYPES[];

/* Returns NULL for an event that is no sample. */
const struct sample_type *sample_type_named(const char *name);

/* native_samples.c: the rows for native memory. `extra` is the address, or of the last the age. */
void convert_malloc(struct conversion *conversion);
void convert_free(struct conversion *conversion);
void convert_native_in_use(struct conversion *conversion);

/* exceptions.c: these keep the sample until merge_finish_exceptions can weigh it. */
void convert_exception(struct conversion *conversion);
void convert_error(struct conversion *conversion);

/* waits.c: adds the thread whose key is in `extra` as the holder of the monitor. */
void note_previous_owner(struct conversion *conversion);

/* waits.c: a pinned thread's park or sleep has an event of its own too. Once the chunk's pins are
 * listed, unpinned_ns gives the part of a wait that none of them covers. */
void list_pins(struct merge *merge, const struct raw_samples *raw, const struct labels *labels);
int64_t unpinned_ns(const struct conversion *conversion);

/* waits.c: notes whether the chunk's events of this type reached their throttle. */
void note_throttling(struct merge *merge, const struct sample_type *type);

/* Strings, or 0. */
struct event_labels {
    uint32_t class_name;
    uint32_t state;
    uint32_t tlab;
};

/* Adds an event with the current sample's thread and stack. */
void conversion_emit(struct conversion *conversion, enum origin origin, struct event event,
                     struct event_labels given);

#endif
