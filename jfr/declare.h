/* The writer's metadata. */
#ifndef JFR_DECLARE_H
#define JFR_DECLARE_H

#include "jfr/buffer.h"
#include "jfr/type_spec.h"

/* Appends a metadata record that declares `types`, and the primitives and annotations. */
void jfr_declare(struct buffer *out, const struct jfr_type_spec *types, size_t type_count,
                 uint64_t metadata_id);

#endif
