/* Questions about a folder of recordings from many JVMs. They are answered from a cache of
 * summaries, so they do I/O, and need no model of the whole folder. */
#ifndef ANALYZER_FLEET_FLEET_H
#define ANALYZER_FLEET_FLEET_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"
#include "analyzer/fleet/filter.h"
#include "analyzer/input/load.h"

struct fleet_query {
    const char *const *paths;
    size_t path_count;
    struct fleet_filter filter;
    bool shows_signatures; /* methods go by their long names, in a cache of their own */
};

/* Zeroed, it charts the self CPU time of all methods. */
struct history_options {
    enum metric metric;
    bool uses_totals;
    bool is_share;
    size_t limit;             /* the most methods; 0 is all */
    int64_t step_ns;          /* 0 chooses one */
    struct name_list methods; /* charted instead of the heaviest */
};

/* Adds the table "rows", with each version of each service, and the table "labels". */
bool fleet_list(const struct fleet_query *query, struct result *result, struct error *error);

/* Adds the table "rows", with each file. */
bool fleet_list_files(const struct fleet_query *query, struct result *result, struct error *error);

/* Adds the tables "functions", "points" and "versions", and for text a chart. */
bool fleet_history(const struct fleet_query *query, const struct history_options *options,
                   struct result *result, struct error *error);

/* Moves to `of_samples` the conditions on labels that no file of the query has as a whole, as these
 * can only be meant for its samples. */
void fleet_split_conditions(struct fleet_query *query, struct fleet_filter *of_samples);

/* When the query's last file ends, or 0 if none can be read. */
int64_t fleet_find_end(const struct fleet_query *query);

/* The query's files that hold nothing for the wanted time. They live in the arena. */
struct unread_files fleet_files_outside(const struct fleet_query *query,
                                        const struct wanted_time *time, struct arena *arena);

/* Turns what RELATIVE_TIME_FLAGS say into times of the filter. */
bool fleet_resolve_time(struct fleet_query *query, struct error *error);

/* Replaces the query's paths by those of the selected files, which live in the arena. Of files that
 * add up to more than `max_bytes` it keeps an even spread, and notes that; 0 keeps all. Fails if
 * none is selected, and says which condition left none. */
bool fleet_narrow(struct fleet_query *query, double max_bytes, struct arena *arena,
                  struct result *result, struct error *error);

#endif
