#include "analyzer/push/ledger.h"

#include "base/units.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

/* A file that is gone may have been renamed, and is remembered this long after it changed. */
enum {
    REMEMBERED_SECONDS = 24 * 60 * 60
};

static const char SET_UP[] =
    "PRAGMA locking_mode = EXCLUSIVE;"
    "BEGIN EXCLUSIVE;"
    "CREATE TABLE IF NOT EXISTS recordings (recording PRIMARY KEY, name, size, modified,"
    "  is_drained, first_batch, end_batch, requests, refused);"
    "CREATE INDEX IF NOT EXISTS by_name ON recordings (name);"
    "COMMIT;";

#define SELECT_POSITION "SELECT first_batch, end_batch, requests, refused FROM recordings "

static unsigned long checksum(const char *text)
{
    return crc32_z(0, (const Bytef *)text, strlen(text));
}

/* is_gone(name) */
static void is_gone(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    struct ledger *ledger = sqlite3_user_data(context);
    const char *name = (const char *)sqlite3_value_text(values[0]);
    const char *path = arena_format(&ledger->arena, "%s/%s", ledger->folder, name ? name : "");
    sqlite3_result_int(context, *path && access(path, F_OK) != 0 && errno == ENOENT);
}

void ledger_open(struct ledger *ledger, const char *folder, const char *state_folder,
                 const char *destination)
{
    struct arena *arena = &ledger->arena;
    ledger->folder = arena_format(arena, "%s", folder);
    if (state_folder) {
        char resolved[PATH_MAX];
        mkdir(state_folder, S_IRWXU);
        ledger->path = arena_format(arena, "%s/.jvmprof-push-%08lx-%08lx.sqlite", state_folder,
                                    checksum(destination),
                                    checksum(realpath(folder, resolved) ? resolved : folder));
    } else {
        ledger->path =
            arena_format(arena, "%s/.jvmprof-push-%08lx.sqlite", folder, checksum(destination));
    }
    ledger->database.failure = arena->failed ? SQLITE_NOMEM : SQLITE_OK;
    database_open(&ledger->database, ledger->path, SET_UP);
    database_define(&ledger->database, "is_gone", 1, is_gone, ledger);
}

void ledger_close(struct ledger *ledger)
{
    if (ledger->folder) {
        DATABASE_RUN(&ledger->database,
                     "DELETE FROM recordings WHERE modified < ? AND is_gone(name)",
                     {.number = (time(NULL) - REMEMBERED_SECONDS) * NS_PER_SECOND});
    }
    database_close(&ledger->database);
    arena_release(&ledger->arena);
    ledger->folder = NULL;
}

bool ledger_check(const struct ledger *ledger, struct error *error)
{
    int failure = ledger->database.failure;
    if (failure == SQLITE_NOMEM) {
        return error_out_of_memory(error);
    }
    if (failure == SQLITE_BUSY) {
        return error_set(error, ledger->folder, "another jvmprof is pushing it to the same server");
    }
    bool is_damaged = failure == SQLITE_CORRUPT || failure == SQLITE_NOTADB;
    return failure == SQLITE_OK ||
           error_set(error, ledger->path, "cannot keep track of what was pushed (%s); %s",
                     sqlite3_errstr(failure),
                     is_damaged ? "without this file, all is pushed again"
                                : "--state-dir names another folder for that");
}

static struct position read_position(const struct database *database)
{
    return (struct position){database_number(database, 0), database_number(database, 1),
                             database_number(database, 2), database_number(database, 3)};
}

bool ledger_find_drained(struct ledger *ledger, struct file_state file, struct position *position)
{
    bool is_drained =
        DATABASE_RUN(&ledger->database,
                     SELECT_POSITION "WHERE name = ? AND size = ? AND modified = ? AND is_drained",
                     {.text = file.name}, {.number = file.size}, {.number = file.modified_ns});
    if (is_drained) {
        *position = read_position(&ledger->database);
    }
    return is_drained;
}

struct position ledger_find(struct ledger *ledger, const char *recording)
{
    bool is_known =
        DATABASE_RUN(&ledger->database, SELECT_POSITION "WHERE recording = ?", {.text = recording});
    return is_known ? read_position(&ledger->database) : (struct position){0};
}

void ledger_save(struct ledger *ledger, const char *recording, struct file_state file,
                 struct position position, bool is_drained)
{
    DATABASE_RUN(&ledger->database, "REPLACE INTO recordings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 {.text = recording}, {.text = file.name}, {.number = file.size},
                 {.number = file.modified_ns}, {.number = is_drained},
                 {.number = position.first_batch}, {.number = position.end_batch},
                 {.number = position.request_count}, {.number = position.refused_count});
}
