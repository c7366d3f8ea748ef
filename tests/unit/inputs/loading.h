/* Runs a reader over bytes in memory, as a load of files does. */
#ifndef TESTS_UNIT_INPUTS_LOADING_H
#define TESTS_UNIT_INPUTS_LOADING_H

#include "analyzer/input/reader.h"

extern const struct reader gc_log_reader;
extern const struct reader jfr_reader;

/* Adds the files to the model, and returns how many were read. `error` has the last failure. */
size_t loading_add(struct model *model, const struct reader *reader, const struct bytes *files,
                   size_t file_count, struct error *error);

/* Whether one of the model's warnings contains `words`. */
bool loading_warned(const struct model *model, const char *words);

/* A seeded generator: the next number below `limit`. */
uint64_t loading_random(uint64_t *state, uint64_t limit);

#endif
