/* The rows that a user of the page wants to see, however small they are. */
#ifndef ANALYZER_ENGINE_STATS_UNFOLDING_H
#define ANALYZER_ENGINE_STATS_UNFOLDING_H

#include "analyzer/engine/select/view.h"

/* Under the rows of an open fold, the least weight of a row falls to this share. */
#define UNFOLDED_SHARE 0.1

/* Zeroed, it asks for nothing. */
struct unfolding {
    const char *search;    /* part of a name, in any letter case; or NULL */
    struct name_list open; /* in decimal, the path keys of the nodes whose folds are open */
};

static inline bool unfolding_is_empty(const struct unfolding *unfolding)
{
    return !unfolding->search && unfolding->open.count == 0;
}

/* A path's key is the 32-bit FNV-1a hash of its names from the top, each after a newline. The page
 * computes the same in web/src/ui/outline.ts. */
#define ROOT_PATH_KEY 2166136261U
uint32_t path_key(uint32_t parent_key, const char *name);

bool unfolding_opens(const struct unfolding *unfolding, uint32_t key);
bool unfolding_finds(const struct unfolding *unfolding, const char *name);

#endif
