/* Follows lambdas and the methods of anonymous classes through the builds in a folder, although
 * their numbers change. The cache has the fingerprints of each file's such methods. */
#ifndef ANALYZER_FLEET_RENUMBERING_H
#define ANALYZER_FLEET_RENUMBERING_H

#include "analyzer/fleet/catalog.h"
#include "base/key_index.h"

/* A series is a name's id in the cache, or from `name_count` on a method whose name a later one
 * has taken. */
struct renumbering {
    size_t name_count;
    ARRAY(const char *) earlier_names; /* by series - name_count */
    bool is_incomplete;                /* there are several runs, and some have no fingerprints */
    uint32_t *runs;                    /* by entry */
    struct key_index keys;             /* of a run and a name */
    ARRAY(uint32_t) series;            /* by position in `keys` */
};

/* Replaces what the cache has of the file's numbered methods. */
void renumbering_store(struct database *cache, int64_t file, const struct model *model);

/* Of the catalog's entries. It must be released, and lives in the catalog's arena. */
void renumbering_find(struct renumbering *renumbering, struct catalog *catalog, size_t name_count);

/* The series that a name of this entry's amounts belongs to. */
static inline size_t renumbering_series(const struct renumbering *renumbering, size_t entry,
                                        uint64_t name)
{
    uint32_t position =
        key_index_find(&renumbering->keys, key_of_pair(renumbering->runs[entry], (uint32_t)name));
    return position == NO_POSITION ? name : renumbering->series.items[position];
}

void renumbering_release(struct renumbering *renumbering);

#endif
