/* The code that is to blame for a broken rule, and whether it was edited. */
#ifndef ANALYZER_ENGINE_REPORTS_CHECK_CULPRITS_H
#define ANALYZER_ENGINE_REPORTS_CHECK_CULPRITS_H

#include "analyzer/engine/reports/diff.h"

enum {
    MAX_CULPRITS = 5
};

struct culprit {
    const char *name;
    struct frame_reference frame;
    struct change change;
    struct code_history code;
};

/* What rose most comes first. The others rose by more than the noise. */
struct culprits {
    struct culprit items[MAX_CULPRITS];
    size_t count;
};

/* Its names live in the arena. */
struct culprits culprits_find(const struct comparison *comparison,
                              const struct dimension *dimension, struct arena *arena);

/* "shop.Cart.add:12 (+2.10 MB/s, this line was edited)". */
const char *culprit_text(const struct comparison *comparison, const struct culprit *culprit,
                         bool has_baseline, struct arena *arena);

/* Adds tables for a reviewer: the guilty lines, and the edited methods whose total rose. */
void culprits_describe(const struct comparison *comparison, const char *rule, bool has_baseline,
                       struct result *result);

#endif
