/* A small model with something of every kind. */
#ifndef TESTS_UNIT_PAGE_PLANTED_H
#define TESTS_UNIT_PAGE_PLANTED_H

#include "analyzer/engine/model/builder.h"
#include "base/buffer.h"

/* The caller ends it with model_destroy. */
struct model *planted_model(void);

/* The answer to words that are separated by spaces. The caller releases it. */
struct buffer planted_ask(const struct model *model, const char *question, size_t size);

#endif
