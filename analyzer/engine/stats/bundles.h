/* Merges samples that get the same names first, so that each group is named only once. */
#ifndef ANALYZER_ENGINE_STATS_BUNDLES_H
#define ANALYZER_ENGINE_STATS_BUNDLES_H

#include "analyzer/engine/select/dimension.h"
#include "analyzer/engine/stats/tally.h"
#include "base/key_index.h"

struct bundle {
    enum cause cause;
    struct tally tally; /* of value 0 if the bundle is empty */
    uint32_t kind;      /* of its contexts and sizes; never 0 once it has a sample */
    size_t index;       /* of one of its samples */
};

struct bundles {
    /* First one for each stack, with the kind of context that came first; then the others. If no
     * namer goes by stack, one for each context. */
    ARRAY(struct bundle) sums;
    size_t direct_count;
    bool goes_by_stack;
    bool goes_by_size;
    struct key_index others; /* by kind and stack */
    struct key_index kinds;
    uint32_t *context_kinds; /* 0 until it is known */
    struct namer *namers;
    size_t namer_count;
};

/* The first namer gives the view and the arena even if the count is 0;
 * running out of memory sets that arena's `failed`. */
void bundles_start(struct bundles *bundles, struct namer *namers, size_t namer_count);

/* Replaces the sums by those of the cursor's next samples. False when there are no more. */
bool bundles_fill(struct bundles *bundles, struct cursor *cursor);

/* A sample that has the bundle's names. It has no value. */
struct sample bundle_sample(const struct bundle *bundle, const struct cursor *cursor);

void bundles_release(struct bundles *bundles);

#endif
