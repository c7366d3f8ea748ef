#include "analyzer/fleet/cache.h"

#include "analyzer/fleet/amounts.h"
#include "analyzer/fleet/renumbering.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The number changes when a table does, or the meaning of what it holds, but not for a new table.
 */
#define CACHE_ENDING "-1.sqlite"

/* A cache that a power cut has damaged is built again, so nothing waits for the disk. */
static const char SET_UP[] =
    "PRAGMA synchronous = OFF;"
    "PRAGMA foreign_keys = ON;"
    "CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY AUTOINCREMENT, device, inode, size,"
    "  modified, path, tags, recording, sequence, start, end, warnings, UNIQUE (device, inode));"
    "CREATE TABLE IF NOT EXISTS ends (file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE,"
    "  size, modified, end);"
    "CREATE TABLE IF NOT EXISTS names (id INTEGER PRIMARY KEY, name TEXT UNIQUE);"
    "CREATE TABLE IF NOT EXISTS spellings (name TEXT PRIMARY KEY, shown);"
    "CREATE TABLE IF NOT EXISTS amounts (file INTEGER REFERENCES files ON DELETE CASCADE, metric,"
    "  is_total, recorded, whole, list, UNIQUE (file, metric, is_total));"
    "CREATE TABLE IF NOT EXISTS methods (id INTEGER PRIMARY KEY, name, signature, code,"
    "  UNIQUE (name, signature, code));"
    "CREATE TABLE IF NOT EXISTS file_methods (file INTEGER PRIMARY KEY"
    "  REFERENCES files ON DELETE CASCADE, list);";

enum file_column {
    FILE_ID,
    FILE_TAGS,
    FILE_RECORDING,
    FILE_SEQUENCE,
    FILE_START,
    FILE_END,
    FILE_WARNINGS,
};

const char *cache_path(bool has_signatures, struct arena *arena)
{
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (!base || *base != '/') {
        if (!home || !*home) {
            return NULL;
        }
        base = arena_format(arena, "%s/.cache", home);
    }
    const char *folder = arena_format(arena, "%s/jvmprof", base);
    mkdir(base, S_IRWXU);
    mkdir(folder, S_IRWXU);
    return arena_format(arena, "%s/%s" CACHE_ENDING, folder,
                        has_signatures ? "signatures" : "summaries");
}

/* is_gone(path, device, inode) */
static void is_gone(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *path = (const char *)sqlite3_value_text(values[0]);
    struct stat status;
    sqlite3_result_int(context, !path || stat(path, &status) != 0 ||
                                    (int64_t)status.st_dev != sqlite3_value_int64(values[1]) ||
                                    (int64_t)status.st_ino != sqlite3_value_int64(values[2]));
}

void cache_open(struct database *cache, const char *path)
{
    database_open(cache, path, SET_UP);
    database_define(cache, "is_gone", 3, is_gone, NULL);
}

static void read_row(const struct database *cache, struct entry *entry, struct arena *arena)
{
    struct bytes tags = database_blob(cache, FILE_TAGS);
    uint8_t *copy = ARENA_NEW(arena, uint8_t, tags.size + 1);
    if (copy) {
        entry->tags = (struct bytes){memcpy(copy, tags.data, tags.size), tags.size};
    }
    entry->id = database_number(cache, FILE_ID);
    entry->recording = arena_format(arena, "%s", database_text(cache, FILE_RECORDING));
    entry->sequence = database_number(cache, FILE_SEQUENCE);
    entry->span =
        (struct span){database_number(cache, FILE_START), database_number(cache, FILE_END)};
    entry->is_summarized = entry->span.end_ns != 0;
    entry->warnings = arena_format(arena, "%s", database_text(cache, FILE_WARNINGS));
}

void cache_look_up(struct database *cache, struct entry *entries, size_t count, struct arena *arena)
{
    database_execute(cache, "BEGIN");
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        if (DATABASE_RUN(cache,
                         "SELECT id, tags, recording, sequence, start, end, warnings FROM files "
                         "WHERE device = ? AND inode = ? AND size = ? AND modified = ?",
                         {.number = entry->device}, {.number = entry->inode},
                         {.number = entry->size_bytes}, {.number = entry->modified_ns})) {
            read_row(cache, entry, arena);
        }
    }
    database_execute(cache, "COMMIT");
}

void cache_store(struct database *cache, struct entry *entry, const struct model *model)
{
    char resolved[PATH_MAX];
    const char *path = realpath(entry->path, resolved) ? resolved : entry->path;
    database_execute(cache, "BEGIN IMMEDIATE");
    /* A file that has grown keeps its id, as another jvmprof may be about to read its amounts. */
    if (DATABASE_RUN(cache,
                     "INSERT INTO files VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"
                     "ON CONFLICT DO UPDATE SET (size, modified, path, tags, recording, sequence,"
                     "  start, end, warnings) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"
                     "RETURNING id",
                     {.number = entry->device}, {.number = entry->inode},
                     {.number = entry->size_bytes}, {.number = entry->modified_ns}, {.text = path},
                     {.blob = &entry->tags}, {.text = entry->recording},
                     {.number = entry->sequence}, {.number = entry->span.start_ns},
                     {.number = entry->is_summarized ? entry->span.end_ns : 0},
                     {.text = entry->warnings})) {
        entry->id = database_number(cache, 0);
    }
    if (entry->is_summarized) {
        amounts_store(cache, entry->id, model);
        renumbering_store(cache, entry->id, model);
    }
    database_execute(cache, "COMMIT");
}

int64_t cache_find_end(struct database *cache, const struct entry *entry)
{
    return DATABASE_RUN(cache, "SELECT end FROM ends WHERE file = ? AND size = ? AND modified = ?",
                        {.number = entry->id}, {.number = entry->size_bytes},
                        {.number = entry->modified_ns})
               ? database_number(cache, 0)
               : 0;
}

void cache_store_end(struct database *cache, const struct entry *entry)
{
    DATABASE_RUN(cache,
                 "INSERT OR REPLACE INTO ends SELECT id, ?2, ?3, ?4 FROM files WHERE id = ?1",
                 {.number = entry->id}, {.number = entry->size_bytes},
                 {.number = entry->modified_ns}, {.number = entry->span.end_ns});
}

void cache_prune(struct database *cache)
{
    database_execute(cache, "DELETE FROM files WHERE is_gone(path, device, inode)");
}
