/* Says which events are alike, and turns one into a group of its own. */
#ifndef ANALYZER_INPUT_THINNING_LIKENESS_H
#define ANALYZER_INPUT_THINNING_LIKENESS_H

#include "analyzer/engine/select/cursor.h"
#include "analyzer/engine/select/dimension.h"
#include "analyzer/input/thinning/groups.h"
#include "analyzer/input/thinning/plan.h"

/* Starts zeroed but for `model` and `plan`. */
struct likeness {
    struct model *model;
    const struct thinning_plan *plan;
    ARRAY(uint32_t) class_of_context; /* plus one, once it is known */
    ARRAY(uint32_t) pool_of_thread;   /* the same */
    struct interner classes;
    struct interner pools;

    /* Of the kind at hand. */
    struct cursor cursors[SUM_KIND_COUNT];
    struct namer sizes;
};

/* Gets ready for the model's present events of one kind. False if memory ran out. */
bool likeness_turn_to(struct likeness *likeness, enum event_kind kind);

uint64_t likeness_key(struct likeness *likeness, size_t event);

struct group likeness_group(const struct likeness *likeness, size_t event, uint64_t key);

void likeness_release(struct likeness *likeness);

#endif
