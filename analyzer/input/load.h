/* From paths to a model. */
#ifndef ANALYZER_INPUT_LOAD_H
#define ANALYZER_INPUT_LOAD_H

#include "analyzer/engine/model/builder.h"

/* Reads files, and the files in folders and their sub-folders, into one finished model, and shows
 * progress. A file that was named must be readable; one that was found in a folder is skipped with
 * a warning. A file is read once however often it is named. `wanted_events` has a bit for each
 * event_kind to keep. Returns NULL on failure; the caller ends the model with model_destroy. */
struct model *load_model(const char *const *paths, size_t path_count, unsigned wanted_events,
                         struct error *error);

/* The same, but the only events are those of the files' sample type of this name. */
struct model *load_sample_type(const char *const *paths, size_t path_count, const char *type,
                               struct error *error);

#endif
