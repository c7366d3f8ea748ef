/* The files that a query selects. They are read only as far as the question needs. */
#ifndef ANALYZER_FLEET_CATALOG_H
#define ANALYZER_FLEET_CATALOG_H

#include "analyzer/fleet/cache.h"
#include "analyzer/fleet/fleet.h"

struct catalog {
    const struct fleet_query *query;
    struct database cache;
    ARRAY(struct entry) entries; /* by their start */
    size_t readable_count;       /* before any was left out */
    struct interner skips;       /* sentences */
    bool has_stored;
    struct arena arena;
};

/* It must leave `result` alone if the cache has failed, as it is then called again. */
typedef bool catalog_answer(struct catalog *catalog, void *context, struct result *result,
                            struct error *error);

/* Calls `answer` with the selected files, and notes those that were skipped. Fails if there are
 * none. If the user's cache cannot be used, a temporary one is. */
bool catalog_run(const struct fleet_query *query, catalog_answer *answer, void *context,
                 struct result *result, struct error *error);

/* Finds the ends of the entries that start by that time. That of an unreadable file stays 0. */
void catalog_find_ends(struct catalog *catalog, int64_t until_ns);

/* Keeps the entries that overlap the window, and makes their ends known. Fails if none is left. */
bool catalog_keep_window(struct catalog *catalog, struct span window, struct error *error);

/* Reads the files that have no summary yet, and drops those that cannot be read. */
void catalog_summarize(struct catalog *catalog);

/* The entries_extent of the files that are kept. */
struct span catalog_extent(const struct catalog *catalog);

/* Notes what reading the summarized files warned of. */
void catalog_note_warnings(const struct catalog *catalog, struct result *result);

#endif
