/* A finished model as bytes, for the engine inside a report. Both ends come from one build, and
 * both are little-endian with the same layout of structs that hold no pointer. */
#ifndef ANALYZER_ENGINE_MODEL_SERIALIZE_H
#define ANALYZER_ENGINE_MODEL_SERIALIZE_H

#include "analyzer/engine/model/model.h"
#include "base/buffer.h"

/* Appends all that queries read. */
void model_serialize(const struct model *model, struct buffer *out);

/* NULL if the bytes end early or memory ran out. The caller ends the model with model_destroy. */
struct model *model_deserialize(const uint8_t *bytes, size_t size);

#endif
