/* What is known of files, kept between runs in the user's cache folder. A file is known by its
 * inode, size and time of change. Failures are left in the database. */
#ifndef ANALYZER_FLEET_CACHE_H
#define ANALYZER_FLEET_CACHE_H

#include "analyzer/fleet/database.h"
#include "analyzer/fleet/entry.h"

/* Where the cache belongs, after making its folder; NULL if the user has no home. */
const char *cache_path(bool has_signatures, struct arena *arena);

/* The path "" gives a cache that ends with the database. */
void cache_open(struct database *cache, const char *path);

/* Fills in what the cache knows of the entries, and leaves the id of the others 0. */
void cache_look_up(struct database *cache, struct entry *entries, size_t count,
                   struct arena *arena);

/* Keeps the entry and sets its id. If it is summarized, `model` is the whole file. */
void cache_store(struct database *cache, struct entry *entry, const struct model *model);

/* The end of a file that has no summary yet, or 0 if it was not stored. */
int64_t cache_find_end(struct database *cache, const struct entry *entry);
void cache_store_end(struct database *cache, const struct entry *entry);

/* Forgets the files that are gone. */
void cache_prune(struct database *cache);

#endif
