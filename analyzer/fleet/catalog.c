#include "analyzer/fleet/catalog.h"

#include "analyzer/engine/model/builder.h"
#include "analyzer/formats/pprof/peek.h"
#include "analyzer/input/walk.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_NOTES = 10,
    MAX_LISTED_VALUES = 8
};

static void skip(void *context, const struct error *reason)
{
    struct catalog *catalog = context;
    catalog->arena.failed |= reason->is_out_of_memory;
    const char *note =
        arena_format(&catalog->arena, "Skipped %s: %s.", reason->path, reason->cause);
    catalog->arena.failed |= interner_add(&catalog->skips, note, strlen(note)) == NO_ID;
}

static void add_file(void *context, struct walked_file file)
{
    struct catalog *catalog = context;
    const struct stat *status = file.status;
    if (!S_ISREG(status->st_mode)) {
        struct error reason = {0};
        error_set(&reason, file.path, "a pipe cannot be selected from");
        skip(catalog, &reason);
        return;
    }
    struct entry entry = {
        .path = arena_format(&catalog->arena, "%s", file.path),
        .device = (int64_t)status->st_dev,
        .inode = (int64_t)status->st_ino,
        .size_bytes = status->st_size,
        .modified_ns = walked_modified_ns(file),
    };
    catalog->arena.failed |= !ARRAY_APPEND(&catalog->entries, entry);
}

static bool is_unknown(const struct entry *entry)
{
    return entry->id == 0;
}

static bool lacks_end(const struct entry *entry)
{
    return entry->span.end_ns == 0;
}

static bool lacks_summary(const struct entry *entry)
{
    return !entry->is_summarized;
}

/* Reads the entries that need it into the cache, and drops those that cannot be read. */
static void read_entries(struct catalog *catalog, bool (*needs)(const struct entry *),
                         struct model *(*read)(struct entry *, struct arena *, struct error *))
{
    struct progress progress = progress_start("Indexing", catalog->entries.count);
    size_t kept = 0;
    for (size_t i = 0; i < catalog->entries.count; i++) {
        struct entry entry = catalog->entries.items[i];
        if (needs(&entry) && catalog->cache.failure == SQLITE_OK) {
            struct error reason = {0};
            struct model *model = read(&entry, &catalog->arena, &reason);
            progress_update(&progress, i);
            if (!model) {
                skip(catalog, &reason);
                continue;
            }
            model->shows_signatures = catalog->query->shows_signatures;
            if (!catalog->arena.failed) { /* or the entry may lack its tags for good */
                cache_store(&catalog->cache, &entry, model);
                catalog->has_stored = true;
            }
            model_destroy(model);
        }
        catalog->entries.items[kept++] = entry;
    }
    catalog->entries.count = kept;
    progress_finish(&progress);
}

void catalog_summarize(struct catalog *catalog)
{
    read_entries(catalog, lacks_summary, entry_read);
}

void catalog_find_ends(struct catalog *catalog, int64_t until_ns)
{
    struct progress progress = progress_start("Indexing", catalog->entries.count);
    for (size_t i = 0; i < catalog->entries.count && catalog->cache.failure == SQLITE_OK; i++) {
        struct entry *entry = &catalog->entries.items[i];
        if (lacks_end(entry) && entry->span.start_ns <= until_ns) {
            entry->span.end_ns = cache_find_end(&catalog->cache, entry);
        }
        if (lacks_end(entry) && entry->span.start_ns <= until_ns) {
            entry->span.end_ns = recording_find_end(entry->path, entry->span.start_ns);
            cache_store_end(&catalog->cache, entry);
            progress_update(&progress, i);
        }
    }
    progress_finish(&progress);
}

static int compare_sequences(const void *left, const void *right)
{
    const struct entry *first = left;
    const struct entry *second = right;
    int order = strcmp(first->recording, second->recording);
    return order ? order : COMPARE(first->sequence, second->sequence);
}

static int compare_starts(const void *left, const void *right)
{
    const struct entry *first = left;
    const struct entry *second = right;
    int order = COMPARE(first->span.start_ns, second->span.start_ns);
    return order ? order : strcmp(first->path, second->path);
}

/* A rotated file ends where the next one starts, which saves reading it. */
static void chain_rotations(struct catalog *catalog)
{
    struct entry *entries = catalog->entries.items;
    array_sort(entries, catalog->entries.count, sizeof *entries, compare_sequences);
    for (size_t i = 1; i < catalog->entries.count; i++) {
        struct entry *previous = &entries[i - 1];
        if (lacks_end(previous) && strcmp(previous->recording, entries[i].recording) == 0 &&
            previous->sequence < entries[i].sequence &&
            previous->sequence + 1 == entries[i].sequence &&
            previous->span.start_ns < entries[i].span.start_ns) {
            previous->span.end_ns = entries[i].span.start_ns;
        }
    }
    array_sort(entries, catalog->entries.count, sizeof *entries, compare_starts);
}

static bool refuse_condition(struct catalog *catalog, struct tag condition, struct error *error)
{
    struct interner values = {0};
    const char *list = "";
    for (size_t i = catalog->entries.count; i-- > 0;) {
        const char *value = tags_value(catalog->entries.items[i].tags, condition.key);
        size_t known = values.keys.count;
        if (*value && known <= MAX_LISTED_VALUES &&
            interner_add(&values, value, strlen(value)) == known) {
            list = arena_format(&catalog->arena, "%s%s%s", list, known ? ", " : "",
                                known < MAX_LISTED_VALUES ? value : "...");
        }
    }
    interner_release(&values);
    return error_set(error, catalog->query->paths[0], "no %srecording has the %s '%s'; %s%s",
                     catalog->entries.count < catalog->readable_count ? "selected " : "",
                     condition.key, condition.value,
                     *list ? "they have: " : "'jvmprof ls' shows what they have", list);
}

static bool keep_tags(struct catalog *catalog, struct error *error)
{
    const struct fleet_filter *filter = &catalog->query->filter;
    for (size_t condition = 0; condition < filter->condition_count; condition++) {
        size_t kept = 0;
        for (size_t i = 0; i < catalog->entries.count; i++) {
            if (fleet_filter_holds(filter, condition, catalog->entries.items[i].tags)) {
                catalog->entries.items[kept++] = catalog->entries.items[i];
            }
        }
        if (kept == 0) {
            return refuse_condition(catalog, filter->conditions[condition], error);
        }
        catalog->entries.count = kept;
    }
    return true;
}

struct span catalog_extent(const struct catalog *catalog)
{
    return entries_extent(catalog->entries.items, catalog->entries.count);
}

static bool refuse_emptiness(const struct catalog *catalog, struct error *error)
{
    if (catalog->skips.keys.count == 0) {
        return error_set(error, catalog->query->paths[0], "the folder has no files");
    }
    const struct interned *first = &catalog->skips.keys.items[0];
    return error_set(error, catalog->query->paths[0], "no recording can be read. %.*s",
                     (int)first->size - 1, (const char *)first->bytes);
}

bool catalog_keep_window(struct catalog *catalog, struct span window, struct error *error)
{
    catalog_find_ends(catalog, window.end_ns);
    size_t kept = 0;
    for (size_t i = 0; i < catalog->entries.count; i++) {
        struct span span = catalog->entries.items[i].span;
        if (span.start_ns < window.end_ns && (span.end_ns > window.start_ns || span.end_ns == 0)) {
            catalog->entries.items[kept++] = catalog->entries.items[i];
        }
    }
    if (kept == 0 && catalog->entries.count > 0) {
        catalog_find_ends(catalog, MODEL_TIME_LIMIT);
        struct span extent = catalog_extent(catalog);
        return error_set(
            error, catalog->query->paths[0],
            "nothing was recorded in the selected time; the recordings go from %s to %s",
            timestamp_format(extent.start_ns).text, timestamp_format(extent.end_ns).text);
    }
    catalog->entries.count = kept;
    /* Reading a file whose end was not found says why. */
    read_entries(catalog, lacks_end, entry_read);
    return catalog->entries.count > 0 || refuse_emptiness(catalog, error);
}

static bool fill(struct catalog *catalog, struct error *error)
{
    const struct fleet_query *query = catalog->query;
    if (query->path_count == 0) {
        return error_usage(error, "name a folder of recordings");
    }
    if (!walk_files(query->paths, query->path_count, (struct walk_visitor){catalog, add_file, skip},
                    error)) {
        return false;
    }
    cache_look_up(&catalog->cache, catalog->entries.items, catalog->entries.count, &catalog->arena);
    read_entries(catalog, is_unknown, entry_identify);
    if (catalog->cache.failure != SQLITE_OK) {
        return false;
    }
    catalog->readable_count = catalog->entries.count;
    chain_rotations(catalog);
    return catalog->readable_count > 0 ? keep_tags(catalog, error)
                                       : refuse_emptiness(catalog, error);
}

static void add_notes(const struct interner *sentences, const char *kind, struct result *result)
{
    for (size_t i = 0; i < sentences->keys.count && i < MAX_NOTES; i++) {
        result_note(result, "%s", (const char *)sentences->keys.items[i].bytes);
    }
    if (sentences->keys.count > MAX_NOTES) {
        result_note(result, "There are %zu more %s.", sentences->keys.count - MAX_NOTES, kind);
    }
}

void catalog_note_warnings(const struct catalog *catalog, struct result *result)
{
    struct interner warnings = {0};
    for (size_t i = 0; i < catalog->entries.count; i++) {
        const char *line = catalog->entries.items[i].warnings;
        for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
            result->arena.failed |= interner_add(&warnings, line, (size_t)(end - line)) == NO_ID;
        }
    }
    add_notes(&warnings, "warnings; 'jvmprof ls --files' has each file's", result);
    interner_release(&warnings);
}

struct attempt {
    catalog_answer *answer;
    void *context;
    int failure; /* of the cache */
};

static bool try_cache(const struct fleet_query *query, const char *path, struct attempt *attempt,
                      struct result *result, struct error *error)
{
    struct catalog catalog = {.query = query};
    cache_open(&catalog.cache, path);
    bool is_answered =
        fill(&catalog, error) && attempt->answer(&catalog, attempt->context, result, error);
    attempt->failure = catalog.arena.failed ? SQLITE_NOMEM : catalog.cache.failure;
    if (is_answered && attempt->failure == SQLITE_OK) {
        add_notes(&catalog.skips, "skipped files", result);
    }
    if (catalog.has_stored) {
        cache_prune(&catalog.cache);
    }
    database_close(&catalog.cache);
    free(catalog.entries.items);
    interner_release(&catalog.skips);
    arena_release(&catalog.arena);
    return is_answered && attempt->failure == SQLITE_OK;
}

bool catalog_run(const struct fleet_query *query, catalog_answer *answer, void *context,
                 struct result *result, struct error *error)
{
    struct attempt attempt = {answer, context, SQLITE_CANTOPEN};
    const char *path = cache_path(query->shows_signatures, &result->arena);
    bool is_answered = path && try_cache(query, path, &attempt, result, error);
    if (attempt.failure == SQLITE_CORRUPT || attempt.failure == SQLITE_NOTADB) {
        unlink(path);
        is_answered = try_cache(query, path, &attempt, result, error);
    }
    if (attempt.failure == SQLITE_OK) {
        return is_answered;
    }
    if (attempt.failure == SQLITE_NOMEM) {
        return error_out_of_memory(error);
    }
    result_note(result, "The cache %s cannot be used (%s), so the files were read again.",
                path ? path : "in $XDG_CACHE_HOME", sqlite3_errstr(attempt.failure));
    is_answered = try_cache(query, "", &attempt, result, error);
    if (attempt.failure == SQLITE_NOMEM) {
        return error_out_of_memory(error);
    }
    return attempt.failure == SQLITE_OK
               ? is_answered
               : error_set(error, NULL, "cannot keep the files' summaries: %s",
                           sqlite3_errstr(attempt.failure));
}
