/* How a type is described to the writer. */
#ifndef JFR_TYPE_SPEC_H
#define JFR_TYPE_SPEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum jfr_shape {
    JFR_INLINE,
    JFR_POOLED, /* write a key; 0 is null */
    JFR_ARRAY,  /* write a count, then the elements */
};

enum jfr_unit {
    JFR_NO_UNIT,
    JFR_TIME_TICKS, /* since the start that is given to jfr_writer_finish */
    JFR_TIME_EPOCH_MS,
    JFR_SPAN_TICKS,
    JFR_SPAN_MS,
    JFR_BYTES,
    JFR_SHARE, /* from 0 to 1 */
};

struct jfr_field_spec {
    const char *name;
    const char *type; /* a primitive, "java.lang.String", or another spec's name */
    const char *label;
    enum jfr_shape shape;
    enum jfr_unit unit;
};

struct jfr_type_spec {
    const char *name;
    const char *label;
    const char *category;                /* an event has one; any other type has NULL */
    const struct jfr_field_spec *fields; /* ends with a row without a name */
    bool is_simple;                      /* readers show its only field in its place */
};

/* The id in the file of `types[type]`, as a setting refers to it. */
uint64_t jfr_writer_type_id(size_t type);

#endif
