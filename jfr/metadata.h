/* The types that a chunk declares. Ids and fields vary by JDK and by writer; names do not. */
#ifndef JFR_METADATA_H
#define JFR_METADATA_H

#include "base/key_index.h"
#include "jfr/cursor.h"
#include "jfr/status.h"

enum jfr_kind {
    JFR_KIND_STRUCT,
    JFR_KIND_BYTE, /* and boolean */
    JFR_KIND_SHORT,
    JFR_KIND_INT, /* and char */
    JFR_KIND_LONG,
    JFR_KIND_FLOAT,
    JFR_KIND_DOUBLE,
    JFR_KIND_STRING,
};

struct jfr_type;

struct jfr_field {
    const char *name;
    const struct jfr_type *type;
    bool is_pooled; /* holds a key to its type's pool */
    bool is_array;
    bool is_integer;     /* is one variable-length integer: a number or a key */
    int64_t ns_per_unit; /* of a time or a time span; 0 for ticks */
};

struct jfr_type {
    uint64_t id;
    uint32_t position; /* in jfr_metadata.types */
    const char *name;  /* format 1.0's "com.oracle.jdk." and "com.oracle.jfr." read "jdk." */
    enum jfr_kind kind;
    const struct jfr_field *fields;
    size_t field_count;
    bool has_only_integers; /* a struct whose every field is_integer */
};

struct jfr_metadata {
    struct jfr_type *types;
    size_t type_count;
    struct key_index type_ids;
    struct jfr_field *fields;
    char *names;
};

/* Reads the body of a metadata record. On success, release it with jfr_metadata_release. */
enum jfr_status jfr_metadata_read(struct jfr_metadata *metadata, struct jfr_cursor body);

void jfr_metadata_release(struct jfr_metadata *metadata);

/* These return NULL if there is none. */
const struct jfr_type *jfr_metadata_type(const struct jfr_metadata *metadata, const char *name);
const struct jfr_field *jfr_type_field(const struct jfr_type *type, const char *name);

static inline const struct jfr_type *jfr_metadata_type_of_id(const struct jfr_metadata *metadata,
                                                             uint64_t id)
{
    uint32_t position = key_index_find(&metadata->type_ids, id);

    return position == NO_POSITION ? NULL : &metadata->types[position];
}

#endif
