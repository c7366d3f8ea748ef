#include "analyzer/fleet/database.h"

#include <stdlib.h>

enum {
    LOCK_WAIT_MS = 5000
};

static bool check(struct database *database, int code)
{
    if (database->failure == SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
        database->failure = code;
    }
    return database->failure == SQLITE_OK;
}

void database_open(struct database *database, const char *path, const char *set_up)
{
    if (check(database, sqlite3_open(path, &database->connection))) {
        sqlite3_busy_timeout(database->connection, LOCK_WAIT_MS);
        check(database, sqlite3_exec(database->connection, set_up, NULL, NULL, NULL));
    }
}

void database_close(struct database *database)
{
    for (size_t i = 0; i < database->prepared.count; i++) {
        sqlite3_finalize(database->prepared.items[i].statement);
    }
    free(database->prepared.items);
    sqlite3_close(database->connection);
    *database = (struct database){0};
}

void database_define(struct database *database, const char *name, int argument_count,
                     void (*function)(sqlite3_context *, int, sqlite3_value **), void *context)
{
    if (database->failure == SQLITE_OK) {
        check(database, sqlite3_create_function(database->connection, name, argument_count,
                                                SQLITE_UTF8, context, function, NULL, NULL));
    }
}

static sqlite3_stmt *prepare(struct database *database, const char *sql)
{
    for (size_t i = 0; i < database->prepared.count; i++) {
        if (database->prepared.items[i].sql == sql) {
            return database->prepared.items[i].statement;
        }
    }
    struct prepared_statement added = {.sql = sql};
    check(database, sqlite3_prepare_v2(database->connection, sql, -1, &added.statement, NULL));
    if (!ARRAY_APPEND(&database->prepared, added)) {
        sqlite3_finalize(added.statement);
        check(database, SQLITE_NOMEM);
        return NULL;
    }
    return added.statement;
}

static int bind(sqlite3_stmt *statement, int position, struct parameter parameter)
{
    if (parameter.text) {
        return sqlite3_bind_text(statement, position, parameter.text, -1, SQLITE_TRANSIENT);
    }
    if (parameter.blob) {
        return sqlite3_bind_blob64(statement, position, parameter.blob->data, parameter.blob->size,
                                   SQLITE_TRANSIENT);
    }
    return sqlite3_bind_int64(statement, position, parameter.number);
}

bool database_start(struct database *database, const char *sql, const struct parameter *parameters,
                    size_t count)
{
    if (!check(database, sqlite3_reset(database->current))) {
        return false;
    }
    database->current = prepare(database, sql);
    for (size_t i = 0; i < count && database->current; i++) {
        check(database, bind(database->current, (int)i + 1, parameters[i]));
    }
    return database_next_row(database);
}

bool database_execute(struct database *database, const char *sql)
{
    return database_start(database, sql, NULL, 0);
}

bool database_next_row(struct database *database)
{
    if (database->failure != SQLITE_OK) {
        return false;
    }
    int code = sqlite3_step(database->current);
    return check(database, code) && code == SQLITE_ROW;
}

int64_t database_number(const struct database *database, int column)
{
    return sqlite3_column_int64(database->current, column);
}

const char *database_text(const struct database *database, int column)
{
    const unsigned char *text = sqlite3_column_text(database->current, column);
    return text ? (const char *)text : "";
}

struct bytes database_blob(const struct database *database, int column)
{
    const uint8_t *data = sqlite3_column_blob(database->current, column);
    size_t size = (size_t)sqlite3_column_bytes(database->current, column);
    return (struct bytes){data ? data : (const uint8_t *)"", size};
}
