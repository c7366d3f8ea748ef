/* What a folder holds. */
#include "analyzer/fleet/catalog.h"

#include "profile/format.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHOWN_VALUES = 4
};

static const struct column IDENTITY_COLUMNS[] = {
    {"service", "SERVICE", UNIT_TEXT, 0},
    {"version", "VERSION", UNIT_TEXT, 0},
};

static const struct column TIME_COLUMNS[] = {
    {"first", "FROM", UNIT_TEXT, 0},
    {"last", "TO", UNIT_TEXT, 0},
    {"recorded_ns", "RECORDED", UNIT_NANOSECONDS, COLUMN_OPTIONAL},
    {"size_bytes", "SIZE", UNIT_BYTES, 0},
};

static int compare_tag(const struct entry *first, const struct entry *second, const char *key)
{
    return strverscmp(tags_value(first->tags, key), tags_value(second->tags, key));
}

static int compare_versions(const void *left, const void *right)
{
    int order = compare_tag(left, right, FACT_SERVICE);
    return order ? order : compare_tag(left, right, FACT_VERSION);
}

static int compare_tags(const void *left, const void *right)
{
    const struct tag *first = left;
    const struct tag *second = right;
    int order = strcmp(first->key, second->key);
    return order ? order : strverscmp(first->value, second->value);
}

static void put_identity(struct table *table, const struct entry *entry)
{
    table_row(table, 0);
    table_text(table, tags_value(entry->tags, FACT_SERVICE));
    table_text(table, tags_value(entry->tags, FACT_VERSION));
}

static void put_times(struct table *table, const struct entry *entries, size_t count)
{
    struct span extent = entries_extent(entries, count);
    double recorded_ns = 0;
    double size_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        recorded_ns += (double)(entries[i].span.end_ns - entries[i].span.start_ns);
        size_bytes += (double)entries[i].size_bytes;
    }
    table_text(table, timestamp_format(extent.start_ns).text);
    table_text(table, timestamp_format(extent.end_ns).text);
    table_number(table, recorded_ns);
    table_number(table, size_bytes);
}

/* Labels and hosts of the entries in a few words. Each is also a row of `labels`, if given. */
static const char *describe_labels(const struct entry *entries, size_t count, struct table *labels,
                                   struct arena *arena)
{
    ARRAY(struct tag) tags = {0};
    for (size_t i = 0; i < count; i++) {
        struct tag tag;
        for (struct bytes rest = entries[i].tags; tags_next(&rest, &tag);) {
            if (strcmp(tag.key, FACT_SERVICE) != 0 && strcmp(tag.key, FACT_VERSION) != 0 &&
                (!labels || strcmp(tag.key, FACT_PID) != 0)) {
                arena->failed |= !ARRAY_APPEND(&tags, tag);
            }
        }
    }
    array_sort(tags.items, tags.count, sizeof *tags.items, compare_tags);
    const char *text = "";
    for (size_t i = 0, values = 0; i < tags.count; i++) {
        const struct tag *tag = &tags.items[i];
        if (i > 0 && compare_tags(tag - 1, tag) == 0) {
            continue;
        }
        values = i > 0 && strcmp(tag[-1].key, tag->key) == 0 ? values + 1 : 0;
        if (values == 0) {
            text = arena_format(arena, "%s%s%s=%s", text, i ? "  " : "", tag->key, tag->value);
        } else if (values <= MAX_SHOWN_VALUES) {
            text =
                arena_format(arena, "%s,%s", text, values < MAX_SHOWN_VALUES ? tag->value : "...");
        }
        put_identity(labels, entries);
        table_text(labels, tag->key);
        table_text(labels, tag->value);
    }
    free(tags.items);
    return *text ? text : NULL;
}

static size_t count_runs(const struct entry *entries, size_t count, struct arena *arena)
{
    struct interner runs = {0};
    for (size_t i = 0; i < count; i++) {
        const char *run = *entries[i].recording ? entries[i].recording : entries[i].path;
        arena->failed |= interner_add(&runs, run, strlen(run)) == NO_ID;
    }
    size_t run_count = runs.keys.count;
    interner_release(&runs);
    return run_count;
}

static bool select_time(struct catalog *catalog, struct error *error)
{
    return catalog_keep_window(catalog, fleet_filter_window(&catalog->query->filter), error) &&
           catalog->cache.failure == SQLITE_OK;
}

static bool list_versions(struct catalog *catalog, void *context, struct result *result,
                          struct error *error)
{
    (void)context;
    if (!select_time(catalog, error)) {
        return false;
    }
    struct table *rows = result_table(result, TABLE_ROWS, "rows", NULL);
    table_columns(rows, IDENTITY_COLUMNS, COUNT_OF(IDENTITY_COLUMNS));
    table_column(rows, (struct column){"jvms", "JVMS", UNIT_COUNT, 0});
    table_column(rows, (struct column){"files", "FILES", UNIT_COUNT, COLUMN_OPTIONAL});
    table_columns(rows, TIME_COLUMNS, COUNT_OF(TIME_COLUMNS));
    table_column(rows, (struct column){"labels", "", UNIT_TEXT, COLUMN_OWN_LINE});
    static const struct column LABEL_COLUMNS[] = {
        {.key = "service"}, {.key = "version"}, {.key = "key"}, {.key = "value"}};
    struct table *labels = result_table(result, TABLE_ROWS, "labels", NULL);
    table_columns(labels, LABEL_COLUMNS, COUNT_OF(LABEL_COLUMNS));

    struct entry *entries = catalog->entries.items;
    array_sort(entries, catalog->entries.count, sizeof *entries, compare_versions);
    for (size_t first = 0, end = 0; first < catalog->entries.count; first = end) {
        while (end < catalog->entries.count && !compare_versions(&entries[first], &entries[end])) {
            end++;
        }
        put_identity(rows, &entries[first]);
        table_number(rows, (double)count_runs(&entries[first], end - first, &catalog->arena));
        table_number(rows, (double)(end - first));
        put_times(rows, &entries[first], end - first);
        table_text(rows, describe_labels(&entries[first], end - first, labels, &catalog->arena));
    }
    return true;
}

static bool list_files(struct catalog *catalog, void *context, struct result *result,
                       struct error *error)
{
    (void)context;
    if (!select_time(catalog, error)) {
        return false;
    }
    struct table *rows = result_table(result, TABLE_ROWS, "rows", NULL);
    table_columns(rows, IDENTITY_COLUMNS, COUNT_OF(IDENTITY_COLUMNS));
    table_columns(rows, TIME_COLUMNS, COUNT_OF(TIME_COLUMNS));
    table_column(rows, (struct column){"path", "", UNIT_NAME, COLUMN_OWN_LINE});
    table_column(rows, (struct column){"labels", "", UNIT_TEXT, COLUMN_OWN_LINE});
    table_column(rows, (struct column){"warnings", "Note:", UNIT_TEXT, COLUMN_OWN_LINE});
    for (size_t i = 0; i < catalog->entries.count; i++) {
        const struct entry *entry = &catalog->entries.items[i];
        put_identity(rows, entry);
        put_times(rows, entry, 1);
        table_text(rows, entry->path);
        table_text(rows, describe_labels(entry, 1, NULL, &catalog->arena));
        const char *warnings = NULL;
        for (const char *line = entry->warnings, *end; (end = strchr(line, '\n')); line = end + 1) {
            warnings = arena_format(&catalog->arena, "%s%s%.*s", warnings ? warnings : "",
                                    warnings ? " " : "", (int)(end - line), line);
        }
        table_text(rows, warnings);
    }
    return true;
}

bool fleet_list(const struct fleet_query *query, struct result *result, struct error *error)
{
    return catalog_run(query, list_versions, NULL, result, error);
}

bool fleet_list_files(const struct fleet_query *query, struct result *result, struct error *error)
{
    return catalog_run(query, list_files, NULL, result, error);
}
