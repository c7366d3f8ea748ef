/* Which line of a method became which, when the method was moved or edited. */
#ifndef ANALYZER_ENGINE_STATS_BUILDS_LINES_H
#define ANALYZER_ENGINE_STATS_BUILDS_LINES_H

#include "analyzer/engine/model/model.h"

/* One build's version of a method. The lists go by position in `code->lines`. */
struct method_lines {
    const struct code *code;
    const bool *has_samples; /* NULL if no line has */
    uint32_t *partners;      /* the position in the other version, or NO_ID */
};

/* The position of the line with this number, or NO_ID. */
uint32_t lines_find(const struct code *code, uint32_t number);

/* Fills the `partners` of both. An edited line is paired with the most similar line in its place.
 * False if the method is too long for that, or if memory ran out, which also fails the arena. */
bool lines_pair(const struct method_lines *before, const struct method_lines *after,
                struct arena *arena);

/* From 0 to 1: how many lines the two have in common. A line that calls and allocates the same
 * things, but differs otherwise, counts half. */
double lines_similarity(const struct code *before, const struct code *after);

#endif
