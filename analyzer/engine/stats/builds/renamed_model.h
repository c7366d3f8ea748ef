/* A model that shares all with another, but for some names and line numbers. Every id means the
 * same in both, so a view of one is also a view of the other. */
#ifndef ANALYZER_ENGINE_STATS_BUILDS_RENAMED_MODEL_H
#define ANALYZER_ENGINE_STATS_BUILDS_RENAMED_MODEL_H

#include "analyzer/engine/model/model.h"

/* Lives in the arena, and is never destroyed. NULL if memory ran out. Unlike in other models, equal
 * things may have several ids, and model_find_string does not find a new text. */
struct model *renamed_model(const struct model *model, struct arena *arena);

/* The texts must outlive the model. */
void rename_string(struct model *renamed, uint32_t string, const char *text);

/* Gives a function all the names that one of `source` has, each followed by `suffix`. At most once
 * for each function. */
void rename_function(struct model *renamed, uint32_t function, const struct model *source,
                     uint32_t source_function, const char *suffix, struct arena *arena);

void rename_line(struct model *renamed, uint32_t frame, uint32_t line, struct arena *arena);

#endif
