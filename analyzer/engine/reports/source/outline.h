/* Where a recorded method lies in a source file, and whether the two belong together. */
#ifndef ANALYZER_ENGINE_REPORTS_SOURCE_OUTLINE_H
#define ANALYZER_ENGINE_REPORTS_SOURCE_OUTLINE_H

#include "analyzer/engine/model/model.h"
#include "analyzer/engine/reports/source/text.h"

struct line_range {
    uint32_t first; /* 0 for none */
    uint32_t last;
};

/* The lines of the declaration of `function`, whose code has the lines `known` of this text. None
 * if it cannot be told, as for a lambda. */
struct line_range source_method_lines(const struct source_text *text, const struct model *model,
                                      uint32_t function, struct line_range known,
                                      struct arena *arena);

/* Whether two functions come from one source file, as far as the input tells. */
bool source_is_shared(const struct model *model, uint32_t first, uint32_t second);

/* Holds the text against every recorded line from the file of `function`. Returns NULL if they fit,
 * and otherwise the first sign that they do not, as part of a sentence in the arena. */
const char *source_misfit(const struct source_text *text, const struct model *model,
                          uint32_t function, struct arena *arena);

/* Whether the file declares the package, which may be empty. */
bool source_has_package(const struct source_text *text, const char *package);

#endif
