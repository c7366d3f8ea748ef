/* Windows of time, as users write them after an '@'. */
#ifndef ANALYZER_ENGINE_SELECT_WINDOW_H
#define ANALYZER_ENGINE_SELECT_WINDOW_H

#include "analyzer/engine/model/model.h"
#include "base/arena.h"

/* Reads an ISO-8601 date or time, which without a zone is local. */
bool window_parse_date(const char *text, int64_t *time_ns);

/* The time as window_parse_date reads it again, with its fraction of a second. */
const char *window_date_text(int64_t time_ns, struct arena *arena);

/* Reads one moment: an offset from the model's start, one from its end after a '-', or an ISO-8601
 * time, which without a zone is local. */
bool window_parse_moment(const char *text, const struct model *model, int64_t *time_ns,
                         struct error *error);

/* Reads FROM..TO, where either may be left out, or FROM+LENGTH. Of the model it uses only `extent`
 * and `has_epoch`. */
bool window_parse_ends(const char *text, const struct model *model, struct span *window,
                       struct error *error);

/* The same, but it fails if the window is backwards or misses the model's extent; it may reach past
 * it. */
bool window_parse(const char *text, const struct model *model, struct span *window,
                  struct error *error);

#endif
