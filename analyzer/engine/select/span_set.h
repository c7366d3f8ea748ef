/* Stretches of time, joined so that their overlap with any span takes two binary searches. */
#ifndef ANALYZER_ENGINE_SELECT_SPAN_SET_H
#define ANALYZER_ENGINE_SELECT_SPAN_SET_H

#include "analyzer/engine/model/model.h"
#include "base/arena.h"

struct span_set {
    const struct span *spans; /* sorted and apart */
    const int64_t *before_ns; /* the length of all earlier ones */
    size_t count;
};

/* Sorts and joins `spans` in place. If memory runs out, the arena fails and the set is empty. */
struct span_set span_set_of(struct span *spans, size_t count, struct arena *arena);

int64_t span_set_overlap(const struct span_set *set, struct span span);

#endif
