/* Pairs the functions of two models, and the lines of those functions. */
#ifndef ANALYZER_ENGINE_STATS_BUILDS_PAIRING_H
#define ANALYZER_ENGINE_STATS_BUILDS_PAIRING_H

#include "analyzer/engine/stats/tree.h"

/* In the order in which they outweigh each other, where a row has several functions. */
enum code_change {
    CODE_UNKNOWN,
    CODE_SAME,
    CODE_EDITED,
};

/* What is known of a function of one side. */
struct pairing {
    bool is_used; /* it belongs to the side */
    bool has_lines;
    bool is_unmatched; /* it goes by its name alone, as its family lacks a fingerprint */
    bool is_whole;  /* its lines may have moved and cannot be matched, so it is compared as one */
    uint8_t change; /* enum code_change */
    uint32_t sample_count;
    uint32_t partner; /* a function of the other side, or NO_ID */
    uint32_t family;
    uint32_t next_in_family; /* of this side, with the same name but for numbers; or NO_ID */
    uint32_t other_family;   /* the first function of the family on the other side, or NO_ID */
    bool *line_has_samples;  /* by position in its code; NULL if none has */
    uint32_t *line_partners; /* by position: a position in the partner's code, or NO_ID */
};

struct paired_side {
    const struct model *model;
    struct pairing *functions; /* by id */
    bool *uses_frame;          /* by id */
    bool has_fingerprints;
};

/* Fills both sides, in the arena. */
void pairing_find(struct paired_side sides[SIDE_COUNT], const struct view views[SIDE_COUNT],
                  struct arena *arena);

static inline const struct code *side_code(const struct paired_side *side, uint32_t function)
{
    return model_code_at(side->model, model_function_at(side->model, function)->code);
}

static inline const char *side_name(const struct paired_side *side, uint32_t function)
{
    return model_text(side->model, model_function_at(side->model, function)->name);
}

#endif
