/* What samples are grouped by. To add one, add a constant here and a row to DIMENSIONS. */
#ifndef ANALYZER_ENGINE_SELECT_DIMENSION_H
#define ANALYZER_ENGINE_SELECT_DIMENSION_H

#include "analyzer/engine/select/cursor.h"

enum dimension {
    BY_METHOD,
    BY_LINE,
    BY_SITE,
    BY_OWN,
    BY_CLASS,
    BY_PACKAGE,
    BY_BINARY,
    BY_THREAD,
    BY_POOL,
    BY_STATE,
    BY_TLAB,
    BY_SIZE,
    BY_PLACEMENT,
    DIMENSION_COUNT,
};

/* As --by spells it, and as a column's title. */
const char *dimension_name(enum dimension dimension);
const char *dimension_title(enum dimension dimension);

/* Names a view's samples along one dimension, and remembers what it has worked out. */
struct namer {
    const struct view *view;
    const struct dimension_description *description;
    struct interner *names;
    struct arena *arena;
    const uint8_t *ownerships;
    uint32_t *known;        /* name + 1, by frame, context or range */
    uint32_t *stack_frames; /* the frame that stands for a stack, + 1 */
    uint32_t *jvm_threads;  /* name + 1, by thread */
    double humongous_size;
};

/* Names are ids in `names`. Running out of memory sets `arena->failed`, and gives name 0. */
bool namer_start(struct namer *namer, const struct view *view, enum dimension dimension,
                 struct interner *names, struct arena *arena);

uint32_t namer_sample(struct namer *namer, const struct sample *sample);

/* Whether every frame of a stack has a name, so that a row has a total beside its self. */
bool dimension_names_frames(enum dimension dimension, enum metric metric);

/* What a sample's name depends on, beside its context. */
enum naming_basis {
    NAMES_BY_CONTEXT,
    NAMES_BY_STACK,
    NAMES_BY_SIZE,
};

enum naming_basis namer_basis(const struct namer *namer);

/* A number that is equal for two contexts if they make no difference to the name. */
uint32_t namer_context_part(struct namer *namer, uint32_t context);

/* For a dimension that names frames. */
uint32_t namer_new_frame(struct namer *namer, uint32_t frame);

static inline uint32_t namer_frame(struct namer *namer, uint32_t frame)
{
    return namer->known[frame] ? namer->known[frame] - 1 : namer_new_frame(namer, frame);
}

/* For a dimension that names contexts. */
uint32_t namer_new_context(struct namer *namer, uint32_t context);

static inline uint32_t namer_context(struct namer *namer, uint32_t context)
{
    return namer->known[context] ? namer->known[context] - 1 : namer_new_context(namer, context);
}

#endif
