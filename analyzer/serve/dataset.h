/* What one page shows: a model, and the two answers that need more than the model. */
#ifndef ANALYZER_SERVE_DATASET_H
#define ANALYZER_SERVE_DATASET_H

#include "analyzer/open/inputs.h"
#include "base/buffer.h"

/* A command's operands, with the heap dump apart. */
struct page_inputs {
    ARRAY(const char *) operands;
    const char *dump; /* or NULL */
};

/* Fails if there are several dumps. free(inputs->operands.items) releases it either way. */
bool page_inputs_split(struct page_inputs *inputs, const struct arguments *arguments,
                       struct error *error);

/* Opens the operands, or with none an empty model, as a view that lasts as long as the query.
 * `wanted` may be MAY_THIN_LATE. */
bool dataset_open(struct query *query, const char *const *operands, size_t count, unsigned wanted,
                  struct view *view, struct error *error);

/* Adds the table "opening", of the settings with which the page opens: the selection flags. */
struct table *dataset_opening(const struct arguments *arguments, struct result *result);

/* Adds a row to that table for each value that the command line gives to one of `flags`. */
void dataset_add_flags(struct table *opening, const struct arguments *arguments,
                       const struct flag *flags);

/* Appends the answer "about": the extent, the metrics that have samples, the notes of loading, and
 * the opening, with the window of the command line. */
void dataset_describe(const struct query *query, const struct view *view, const char *dump,
                      struct buffer *out);

/* Appends the answer "holders": a dump's biggest holders, with the allocation sites of the view's
 * whole model. Without a dump it is empty. */
bool dataset_holders(const char *dump, const struct view *view, struct buffer *out,
                     struct error *error);

#endif
