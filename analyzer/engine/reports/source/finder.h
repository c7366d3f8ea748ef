/* How a report gets at source files, which the engine cannot read itself. */
#ifndef ANALYZER_ENGINE_REPORTS_SOURCE_FINDER_H
#define ANALYZER_ENGINE_REPORTS_SOURCE_FINDER_H

#include "analyzer/engine/model/model.h"
#include "analyzer/engine/reports/source/text.h"

struct found_source {
    const struct source_text *text; /* or NULL */
    const char *misfit;             /* why it is not what was compiled; or NULL */
    const char *search;             /* without a text: sentences on where it was looked for */
};

struct source_finder {
    /* What it returns lives in the arena, which fails if memory runs out. */
    struct found_source (*find)(struct source_finder *finder, const struct model *model,
                                uint32_t function, struct arena *arena);
};

/* Finds only the sources that the model carries. */
struct source_finder source_finder_of_model(void);

#endif
