/* Which recordings of a folder a command reads, and which time of them. */
#ifndef ANALYZER_FLEET_FILTER_H
#define ANALYZER_FLEET_FILTER_H

#include "analyzer/fleet/tags.h"
#include "base/arguments.h"

enum {
    MAX_CONDITIONS = 32
};

/* Zeroed, it selects everything. A time of 0 is not set. */
struct fleet_filter {
    struct tag conditions[MAX_CONDITIONS]; /* of those with the same key, one must hold */
    size_t condition_count;
    int64_t since_ns;
    int64_t until_ns;
    int64_t span_ns;
    int64_t earlier_ns; /* this and the next wait for fleet_resolve_time */
    bool ends_at_latest;
    bool has_service_as_label; /* --label named service or version, which samples may have too */
};

/* --max-read, for commands that load a model, and then FILTER_FLAGS. */
extern const struct flag FLEET_FLAGS[];

/* --service, --version, --label, --since, --until and --span. */
#define FILTER_FLAGS (FLEET_FLAGS + 1)

/* --latest and --earlier. Only the page gives them, so that it need not work out any time. */
extern const struct flag RELATIVE_TIME_FLAGS[];

/* Adds FILTER_FLAGS and RELATIVE_TIME_FLAGS, and then the `selector`, which is
 * KEY=VALUE[,KEY=VALUE...] or NULL. Its keys replace those of the flags. */
bool fleet_filter_read(struct fleet_filter *filter, const struct arguments *arguments,
                       const char *selector, struct arena *arena, struct error *error);

/* Applies --earlier. */
void fleet_filter_move_back(struct fleet_filter *filter);

bool fleet_filter_has_time(const struct fleet_filter *filter);

/* Whether conditions[index] is that of --service or --version, and so never selects samples. */
bool fleet_filter_names_service(const struct fleet_filter *filter, size_t index);

/* Whether the tags meet the conditions on the key of conditions[index]. */
bool fleet_filter_holds(const struct fleet_filter *filter, size_t index, struct bytes tags);

/* The selected time. A span without an end reaches back from now. */
struct span fleet_filter_window(const struct fleet_filter *filter);

/* The filter as flags of a shell command, each followed by a space, and with absolute times. */
const char *fleet_filter_words(const struct fleet_filter *filter, struct arena *arena);

#endif
