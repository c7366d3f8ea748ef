/* Which method became which, among those whose names differ at most in a compiler's numbers: the
 * overloads of one method, the lambdas in one method, or one method of several anonymous classes.
 */
#ifndef ANALYZER_ENGINE_STATS_BUILDS_METHODS_H
#define ANALYZER_ENGINE_STATS_BUILDS_METHODS_H

#include "analyzer/engine/model/model.h"

struct method_facts {
    const char *name;
    const char *signature;   /* from name_without_numbers */
    const struct code *code; /* has at least one line */
    bool is_frequent; /* it has too many samples to be missing from the other side by chance */
    /* Of a method of the earlier build: */
    uint32_t expected_line; /* where the code around it suggests that it starts now */
    bool has_stayed;        /* the code around it was neither moved nor edited */
    uint32_t partner;       /* the answer: a position among the later ones, or NO_ID */
};

struct method_list {
    struct method_facts *items;
    size_t count;
};

/* Sets the `partner` of each of `before`. Several get the same one only if they are versions or
 * copies of one method. False if there are too many to pair. */
bool methods_pair(struct method_list before, struct method_list after, struct arena *arena);

/* "App.lambda$main$*" for App.lambda$main$0, in the arena. A name without numbers is itself. */
const char *name_without_numbers(const char *name, struct arena *arena);

#endif
