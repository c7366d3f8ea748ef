/* What samples are grouped by. To add a dimension, define it and list it in ALL_DIMENSIONS. */
#ifndef ANALYZER_ENGINE_SELECT_DIMENSION_H
#define ANALYZER_ENGINE_SELECT_DIMENSION_H

#include "analyzer/engine/select/cursor.h"

#define UNKNOWN_NAME "[unknown]"

struct namer;

/* It has exactly one of `of_frame`, `of_context` and `range_of`. */
struct dimension {
    const char *name;         /* as --by spells it */
    const char *title;        /* of a column */
    enum metric usual_metric; /* the only one that it says something about, if not METRIC_CPU */
    const char *label_key;    /* for a dimension that is a label's value */
    const char *(*of_frame)(const struct namer *namer, uint32_t frame);
    const char *(*of_context)(const struct namer *namer, const struct context *context);
    size_t (*range_of)(const struct namer *namer, const struct sample *sample);
    const char *const *ranges; /* with range_of: the name of each */
    const char *(*name_of_range)(const struct namer *namer, size_t range); /* or this */
    /* With of_frame: the one frame that stands for a stack. Without it, every frame counts. */
    uint32_t (*pick)(const struct namer *namer, struct stack stack);
};

extern const struct dimension BY_METHOD, BY_LINE, BY_SITE, BY_OWN, BY_CLASS, BY_PACKAGE, BY_BINARY,
    BY_THREAD, BY_POOL, BY_STATE, BY_TLAB, BY_SIZE, BY_PLACEMENT, BY_CAUSE, BY_HOLDER, BY_REQUEST,
    BY_TIER;

/* Those that --by knows by name. It ends with NULL. */
extern const struct dimension *const ALL_DIMENSIONS[];

/* The values of any label. It lives in the arena, and is NULL if memory ran out. */
const struct dimension *dimension_of_label(const char *key, struct arena *arena);

/* Names a view's samples along one dimension, and remembers what it has worked out. */
struct namer {
    const struct view *view;
    const struct dimension *dimension;
    const struct events *events;
    uint32_t label_key; /* its string, or NO_ID */
    struct interner *names;
    struct arena *arena;
    const uint8_t *ownerships;
    const struct holders *holders;
    uint32_t *known;        /* name + 1, by frame, context or range */
    uint32_t *stack_frames; /* the frame that stands for a stack, + 1 */
    uint32_t *jvm_threads;  /* name + 1, by thread */
    double humongous_size;
};

/* Names are ids in `names`. Running out of memory sets `arena->failed`, and gives name 0. */
bool namer_start(struct namer *namer, const struct view *view, const struct dimension *dimension,
                 struct interner *names, struct arena *arena);

/* One that serves only for the `range_of` of BY_SIZE and BY_PLACEMENT. */
struct namer namer_of_sizes(const struct model *model, enum event_kind kind);

uint32_t namer_sample(struct namer *namer, const struct sample *sample);

/* Whether every frame of a stack has a name, so that a row has a total beside its self. */
bool dimension_names_frames(const struct dimension *dimension, enum metric metric);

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
