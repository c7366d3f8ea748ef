/* From a query to the files that a command loads. */
#include "analyzer/fleet/catalog.h"

#include "analyzer/engine/model/builder.h"

#include <math.h>
#include <string.h>

/* The fractional parts of its multiples spread evenly over 0..1 and never repeat, so the files that
 * are picked by them do not follow a daily or hourly pattern. */
#define GOLDEN_RATIO 1.6180339887498949

struct narrowing {
    double max_bytes;
    struct arena *arena;
    const char **paths;
    size_t count;
};

static bool choose_files(struct catalog *catalog, void *context, struct result *result,
                         struct error *error)
{
    struct narrowing *narrowing = context;
    const struct fleet_filter *filter = &catalog->query->filter;
    if ((fleet_filter_has_time(filter) &&
         !catalog_keep_window(catalog, fleet_filter_window(filter), error)) ||
        catalog->cache.failure != SQLITE_OK) {
        return false;
    }
    size_t count = catalog->entries.count;
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += (double)catalog->entries.items[i].size_bytes;
    }
    double share = narrowing->max_bytes > 0 ? narrowing->max_bytes / bytes : 1;
    narrowing->paths = ARENA_NEW(narrowing->arena, const char *, count);
    for (size_t i = 0; narrowing->paths && i < count; i++) {
        if (fmod((double)i * GOLDEN_RATIO, 1) < share) {
            narrowing->paths[narrowing->count++] =
                arena_format(narrowing->arena, "%s", catalog->entries.items[i].path);
        }
    }
    if (narrowing->count < count) {
        result_note(result,
                    "The selection has %s in %zu files, and %zu of them were read, spread evenly. "
                    "Rates and shares stand for all; totals and margins are of those read. "
                    "--max-read 0 reads all.",
                    quantity_format(bytes, UNIT_BYTES).text, count, narrowing->count);
    }
    return !narrowing->arena->failed || error_out_of_memory(error);
}

bool fleet_narrow(struct fleet_query *query, double max_bytes, struct arena *arena,
                  struct result *result, struct error *error)
{
    struct narrowing narrowing = {.max_bytes = max_bytes, .arena = arena};
    if (!catalog_run(query, choose_files, &narrowing, result, error)) {
        return false;
    }
    query->paths = narrowing.paths;
    query->path_count = narrowing.count;
    return true;
}

struct key_search {
    const struct fleet_filter *filter;
    bool is_of_files[MAX_CONDITIONS]; /* some file has the condition's key */
};

static bool find_keys(struct catalog *catalog, void *context, struct result *result,
                      struct error *error)
{
    (void)result, (void)error;
    struct key_search *search = context;
    for (size_t condition = 0; condition < search->filter->condition_count; condition++) {
        const char *key = search->filter->conditions[condition].key;
        for (size_t i = 0; i < catalog->entries.count && !search->is_of_files[condition]; i++) {
            search->is_of_files[condition] = *tags_value(catalog->entries.items[i].tags, key);
        }
    }
    return true;
}

void fleet_split_conditions(struct fleet_query *query, struct fleet_filter *of_samples)
{
    struct fleet_filter *filter = &query->filter;
    struct key_search search = {.filter = filter};
    bool has_labels = false;
    for (size_t i = 0; i < filter->condition_count; i++) {
        search.is_of_files[i] = fleet_filter_names_service(filter, i);
        has_labels |= !search.is_of_files[i];
    }
    if (has_labels) {
        /* If the files cannot be listed, reading them says why. */
        struct fleet_query all_files = {.paths = query->paths, .path_count = query->path_count};
        struct result notes = {0};
        struct error ignored;
        catalog_run(&all_files, find_keys, &search, &notes, &ignored);
        result_release(&notes);
    }
    size_t kept = 0;
    for (size_t i = 0; i < filter->condition_count; i++) {
        if (search.is_of_files[i]) {
            filter->conditions[kept++] = filter->conditions[i];
        } else {
            of_samples->conditions[of_samples->condition_count++] = filter->conditions[i];
        }
    }
    filter->condition_count = kept;
}

static bool find_end(struct catalog *catalog, void *context, struct result *result,
                     struct error *error)
{
    (void)result;
    bool has_files = catalog_keep_window(catalog, (struct span){0, MODEL_TIME_LIMIT}, error);
    *(int64_t *)context = has_files ? catalog_extent(catalog).end_ns : 0;
    return has_files;
}

int64_t fleet_find_end(const struct fleet_query *query)
{
    int64_t end_ns = 0;
    struct result notes = {0};
    struct error ignored; /* reading the files then says why */
    catalog_run(query, find_end, &end_ns, &notes, &ignored);
    result_release(&notes);
    return end_ns;
}

struct outside {
    const struct wanted_time *time;
    struct arena *arena;
    struct unread_files files;
};

/* The latest snapshot of memory may be in the file before one that is wanted. */
static const char *place_in_rotation(const struct entry *entry, int64_t step, struct arena *arena)
{
    return arena_format(arena, "%lld %s", (long long)entry->sequence + step, entry->recording);
}

static bool find_outside(struct catalog *catalog, void *context, struct result *result,
                         struct error *error)
{
    (void)result, (void)error;
    struct outside *outside = context;
    catalog_find_ends(catalog, outside->time->stop_ns);
    struct unread_file *files =
        ARENA_NEW(outside->arena, struct unread_file, catalog->entries.count);
    struct interner also_wanted = {0};
    size_t count = 0;
    for (size_t i = catalog->entries.count; files && i-- > 0;) {
        const struct entry *entry = &catalog->entries.items[i];
        struct span span = entry->span;
        bool is_later = span.start_ns > outside->time->stop_ns;
        span.end_ns = span.end_ns == 0 && is_later ? span.start_ns : span.end_ns;
        bool is_wanted = span.end_ns == 0 || wanted_time_meets(outside->time, span);
        const char *place = place_in_rotation(entry, is_wanted ? -1 : 0, &catalog->arena);
        if (is_wanted) {
            catalog->arena.failed |= interner_add(&also_wanted, place, strlen(place)) == NO_ID;
        } else if (interner_find(&also_wanted, place, strlen(place)) == NO_ID) {
            files[count++] =
                (struct unread_file){arena_format(outside->arena, "%s", entry->path), span};
        }
    }
    interner_release(&also_wanted);
    array_sort(files, count, sizeof *files, compare_unread_files);
    outside->files = (struct unread_files){files, count};
    return true;
}

struct unread_files fleet_files_outside(const struct fleet_query *query,
                                        const struct wanted_time *time, struct arena *arena)
{
    struct outside outside = {.time = time, .arena = arena};
    struct result notes = {0};
    struct error ignored; /* all files are then read */
    bool is_found = catalog_run(query, find_outside, &outside, &notes, &ignored);
    result_release(&notes);
    return is_found ? outside.files : (struct unread_files){0};
}

bool fleet_resolve_time(struct fleet_query *query, struct error *error)
{
    struct fleet_filter *filter = &query->filter;
    bool has_end = filter->until_ns || (filter->since_ns && filter->span_ns);
    bool is_resolved = true;
    if (filter->ends_at_latest && !has_end) {
        struct fleet_query files = *query;
        struct result notes = {0}; /* choosing the files makes them again */
        fleet_split_conditions(&files, &(struct fleet_filter){0});
        is_resolved = catalog_run(&files, find_end, &filter->until_ns, &notes, error);
        result_release(&notes);
    }
    fleet_filter_move_back(filter);
    return is_resolved;
}
