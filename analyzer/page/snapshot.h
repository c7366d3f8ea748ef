/* A finished model as bytes, for the engine inside a report. Both ends come from one build, and
 * both are little-endian with the same layout of structs that hold no pointer. */
#ifndef ANALYZER_PAGE_SNAPSHOT_H
#define ANALYZER_PAGE_SNAPSHOT_H

#include "analyzer/model/buffer.h"
#include "analyzer/model/model.h"

/* Appends all that queries read. */
void snapshot_write(const struct model *model, struct buffer *out);

/* NULL if the bytes end early or memory ran out. The caller ends the model with model_destroy. */
struct model *snapshot_read(const uint8_t *bytes, size_t size);

#endif
