/* Adds up the summaries of a folder's files by method and step of time. */
#include "analyzer/fleet/chart.h"

#include "analyzer/engine/select/names.h"
#include "analyzer/engine/stats/builds/methods.h"
#include "analyzer/fleet/amounts.h"
#include "base/suggestions.h"

#include <math.h>
#include <string.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    DEFAULT_DAYS = 30,
    CHART_WIDTH = 74, /* steps; with its indent it fits 80 columns */
    MAX_POINTS = 1000000,
};

/* The shortest round step that fits a line, and that is no finer than the files are. */
static int64_t choose_step(const struct catalog *catalog, struct span window)
{
    static const int STEPS[] = {1,        2,          5,          10,          15,          30,
                                60,       2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR,
                                2 * HOUR, 3 * HOUR,   6 * HOUR,   12 * HOUR,   DAY};
    double file_ns = 0;
    for (size_t i = 0; i < catalog->entries.count; i++) {
        file_ns += (double)span_overlap(catalog->entries.items[i].span, window);
    }
    double min_seconds =
        fmax(floor(file_ns / (double)catalog->entries.count / NS_PER_SECOND),
             (double)(window.end_ns - window.start_ns) / NS_PER_SECOND / (CHART_WIDTH - 1));
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        if (STEPS[i] >= min_seconds) {
            return STEPS[i] * NS_PER_SECOND;
        }
    }
    return (int64_t)ceil(min_seconds / DAY) * DAY * NS_PER_SECOND;
}

static bool choose_time(struct history *history, struct catalog *catalog, struct error *error)
{
    struct span asked = fleet_filter_window(&catalog->query->filter);
    if (!catalog_keep_window(catalog, asked, error)) {
        return false;
    }
    if (asked.start_ns == 0) {
        asked.start_ns = span_intersection(asked, catalog_extent(catalog)).end_ns -
                         DEFAULT_DAYS * NS_PER_SECOND * DAY;
    }
    if (!catalog_keep_window(catalog, asked, error)) {
        return false;
    }
    catalog_summarize(catalog);
    if (!catalog_keep_window(catalog, asked, error)) {
        return false;
    }
    struct span window = span_intersection(asked, catalog_extent(catalog));
    int64_t step_ns = history->options->step_ns;
    history->window = window;
    history->step_ns = step_ns ? step_ns : choose_step(catalog, window);
    history->origin_ns = window.start_ns - window.start_ns % history->step_ns;
    history->step_count = history_step_at(history, window.end_ns - 1) + 1;
    return true;
}

/* Opens the file's amounts. Returns the factor that turns an amount into a rate, or 0 if it has
 * none. */
static double open_rates(struct amounts *amounts, const struct history *history,
                         struct catalog *catalog, const struct entry *entry)
{
    const struct history_options *options = history->options;
    if (span_overlap(entry->span, history->window) == 0 ||
        !amounts_open(amounts, &catalog->cache, entry->id, options->metric, options->uses_totals)) {
        return 0;
    }
    return metric_is_level(options->metric) ? 1 : NS_PER_SECOND / (double)amounts->recorded_ns;
}

static int compare_sums(const void *left, const void *right)
{
    const struct series *first = left;
    const struct series *second = right;
    return first->sum != second->sum ? COMPARE(second->sum, first->sum)
                                     : strcmp(first->name, second->name);
}

/* Fills `methods` with all that have samples, heaviest first. */
static void rank(struct history *history, struct catalog *catalog, size_t name_count)
{
    struct database *cache = &catalog->cache;
    const struct renumbering *renumbering = &history->renumbering;
    size_t series_count = name_count + renumbering->earlier_names.count;
    double *sums = ARENA_NEW(&catalog->arena, double, series_count);
    history->methods = ARENA_NEW(&catalog->arena, struct series, series_count);
    if (catalog->arena.failed) {
        return;
    }
    for (size_t i = 0; i < catalog->entries.count; i++) {
        const struct entry *entry = &catalog->entries.items[i];
        struct amounts amounts = {0};
        double weight = open_rates(&amounts, history, catalog, entry) *
                        (double)span_overlap(entry->span, history->window);
        while (weight > 0 && amounts_next(&amounts) && amounts.name < name_count) {
            sums[renumbering_series(renumbering, i, amounts.name)] +=
                weight * (double)amounts.amount;
        }
    }
    for (size_t id = 0; id < series_count; id++) {
        const char *name =
            id < name_count ? NULL : renumbering->earlier_names.items[id - name_count];
        if (sums[id] > 0 && !name &&
            DATABASE_RUN(cache, "SELECT name FROM names WHERE id = ?", {.number = (int64_t)id})) {
            name = arena_format(&catalog->arena, "%s", database_text(cache, 0));
        }
        if (sums[id] > 0 && name) {
            history->methods[history->method_count++] = (struct series){name, id, sums[id], NULL};
        }
    }
    array_sort(history->methods, history->method_count, sizeof *history->methods, compare_sums);
}

/* The name as in its source, if that is not the JVM's; else NULL. It lasts until the next query. */
static const char *spelling_of(struct catalog *catalog, const char *name)
{
    return DATABASE_RUN(&catalog->cache, "SELECT shown FROM spellings WHERE name = ?",
                        {.text = name})
               ? database_text(&catalog->cache, 0)
               : NULL;
}

/* Of the methods that read alike, such as a function and its bridge, the heaviest gets the name. */
static void spell_names(struct history *history, struct catalog *catalog)
{
    struct interner taken = {0};
    for (size_t i = 0; i < history->method_count; i++) {
        const char *shown = spelling_of(catalog, history->methods[i].name);
        const char *name = shown ? shown : history->methods[i].name;
        size_t count = taken.keys.count;
        uint32_t id = interner_add(&taken, name, strlen(name));
        catalog->arena.failed |= id == NO_ID;
        if (shown && id == count) {
            history->methods[i].name = arena_format(&catalog->arena, "%s", shown);
        }
    }
    interner_release(&taken);
}

/* A name without parameters stands for all overloads. */
static bool is_wanted(const char *name, const char *wanted, struct arena *arena)
{
    const char *parameters = strchr(name, '(');
    return name_ends_with(name, wanted) ||
           (parameters &&
            name_ends_with(arena_format(arena, "%.*s", (int)(parameters - name), name), wanted));
}

static bool keep_named(struct history *history, struct catalog *catalog, struct error *error)
{
    struct arena *arena = &catalog->arena;
    const struct history_options *options = history->options;
    bool *is_named = ARENA_NEW(arena, bool, history->method_count + 1);
    for (size_t n = 0; is_named && n < options->methods.count; n++) {
        struct suggestions near = {.wanted = name_as_pasted(arena, options->methods.items[n])};
        bool is_found = false;
        for (size_t i = 0; i < history->method_count; i++) {
            const char *shown = spelling_of(catalog, history->methods[i].name);
            if (is_wanted(history->methods[i].name, near.wanted, arena) ||
                (shown && name_ends_with(shown, near.wanted))) {
                is_found = is_named[i] = true;
            }
            suggestions_offer(&near, history->methods[i].name);
        }
        if (!is_found) {
            return error_set(error, NULL, "no method '%s' has %s samples%s%s", near.wanted,
                             metric_describe(options->metric).name,
                             options->uses_totals ? "" : " of its own (--total counts callees)",
                             suggestions_text(&near));
        }
    }
    size_t kept = 0;
    for (size_t i = 0; is_named && i < history->method_count; i++) {
        if (is_named[i]) {
            history->methods[kept++] = history->methods[i];
        }
    }
    history->method_count = kept;
    return true;
}

/* A summary has no times, so a file's rate holds for all of its span. */
static void spread(const struct history *history, struct span span, double rate, double *sums)
{
    span = span_intersection(span, history->window);
    size_t last = history_step_at(history, span.end_ns - 1);
    for (size_t step = history_step_at(history, span.start_ns); step <= last; step++) {
        int64_t start_ns = history->origin_ns + (int64_t)step * history->step_ns;
        struct span whole_step = {start_ns, start_ns + history->step_ns};
        sums[step] += rate * (double)span_overlap(span, whole_step);
    }
}

static void trace(struct history *history, struct catalog *catalog, size_t name_count)
{
    struct arena *arena = &catalog->arena;
    const struct renumbering *renumbering = &history->renumbering;
    double **sums_by_id = ARENA_NEW(arena, double *, name_count + renumbering->earlier_names.count);
    history->replica_time.sums = ARENA_NEW(arena, double, history->step_count);
    history->whole.sums = ARENA_NEW(arena, double, history->step_count);
    for (size_t i = 0; i < history->method_count && !arena->failed; i++) {
        struct series *method = &history->methods[i];
        sums_by_id[method->id] = method->sums = ARENA_NEW(arena, double, history->step_count);
    }
    for (size_t i = 0; i < catalog->entries.count && !arena->failed; i++) {
        struct span span = catalog->entries.items[i].span;
        struct amounts amounts = {0};
        double to_rate = open_rates(&amounts, history, catalog, &catalog->entries.items[i]);
        if (to_rate == 0) {
            continue;
        }
        spread(history, span, 1, history->replica_time.sums);
        spread(history, span, to_rate * amounts.whole, history->whole.sums);
        while (amounts_next(&amounts) && amounts.name < name_count) {
            double *sums = sums_by_id[renumbering_series(renumbering, i, amounts.name)];
            if (sums) {
                spread(history, span, to_rate * (double)amounts.amount, sums);
            }
        }
    }
    for (size_t step = 0; step < history->step_count && !arena->failed; step++) {
        history->replica_time.sum += history->replica_time.sums[step];
        history->whole.sum += history->whole.sums[step];
    }
}

static bool choose_methods(struct history *history, struct catalog *catalog, struct error *error)
{
    const struct history_options *options = history->options;
    if (options->methods.count > 0) {
        if (!keep_named(history, catalog, error)) {
            return false;
        }
    } else if (options->limit && options->limit < history->method_count) {
        history->method_count = options->limit;
    }
    return history->step_count <= MAX_POINTS / (history->method_count + 1) ||
           error_usage(error, "the chart would have over a million points; raise --step, or "
                              "lower --limit");
}

static void note_numbered_names(const struct history *history, struct result *result)
{
    for (size_t i = 0; history->renumbering.is_incomplete && i < history->method_count; i++) {
        const char *name = history->methods[i].name;
        if (name_without_numbers(name, &result->arena) != name) {
            result_note(result, "Some files have no fingerprints of the code. There a lambda or an "
                                "anonymous class goes by its number, which a build may change.");
        }
    }
}

static bool answer(struct catalog *catalog, void *context, struct result *result,
                   struct error *error)
{
    struct database *cache = &catalog->cache;
    struct history history = {.options = context};
    if (!choose_time(&history, catalog, error)) {
        return false;
    }
    database_execute(cache, "BEGIN");
    bool has_names = database_execute(cache, "SELECT max(id) FROM names");
    size_t name_count = has_names ? (size_t)database_number(cache, 0) + 1 : 1;
    renumbering_find(&history.renumbering, catalog, name_count);
    rank(&history, catalog, name_count);
    bool is_chosen = choose_methods(&history, catalog, error);
    if (is_chosen) {
        trace(&history, catalog, name_count);
        spell_names(&history, catalog);
    }
    database_execute(cache, "COMMIT");
    renumbering_release(&history.renumbering);
    struct version_starts versions = versions_find(catalog, history.window);
    if (!is_chosen || cache->failure != SQLITE_OK) {
        return false;
    }
    if (catalog->arena.failed) {
        return error_out_of_memory(error);
    }
    chart_describe(&history, versions, result);
    note_numbered_names(&history, result);
    catalog_note_warnings(catalog, result);
    return true;
}

bool fleet_history(const struct fleet_query *query, const struct history_options *options,
                   struct result *result, struct error *error)
{
    return catalog_run(query, answer, (void *)options, result, error);
}
