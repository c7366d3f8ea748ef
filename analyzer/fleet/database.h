/* An SQLite file. After the first failure every call does nothing, so a caller checks once. */
#ifndef ANALYZER_FLEET_DATABASE_H
#define ANALYZER_FLEET_DATABASE_H

#include "analyzer/input/source.h"
#include "base/array.h"

#include <sqlite3.h>

struct prepared_statement {
    const char *sql;
    sqlite3_stmt *statement;
};

/* Starts zeroed. */
struct database {
    sqlite3 *connection;
    ARRAY(struct prepared_statement) prepared;
    sqlite3_stmt *current;
    int failure; /* SQLITE_OK, or the code of the first failure */
};

/* A number, unless one of the others is set. */
struct parameter {
    int64_t number;
    const char *text;
    const struct bytes *blob;
};

/* Opens or creates the file, and runs `set_up`. The path "" gives a temporary database. */
void database_open(struct database *database, const char *path, const char *set_up);
void database_close(struct database *database);

/* Lets statements call a C function, which finds `context` through sqlite3_user_data. */
void database_define(struct database *database, const char *name, int argument_count,
                     void (*function)(sqlite3_context *, int, sqlite3_value **), void *context);

/* Ends the previous statement and starts this one, whose `sql` must outlive the database. Returns
 * whether it has a first row. */
bool database_start(struct database *database, const char *sql, const struct parameter *parameters,
                    size_t count);

/* database_start with its parameters in place: {.number = 1}, {.text = name}. */
#define DATABASE_RUN(database, sql, ...)                                                           \
    database_start((database), (sql), (const struct parameter[]){__VA_ARGS__},                     \
                   COUNT_OF(((const struct parameter[]){__VA_ARGS__})))

/* database_start for a statement without parameters. */
bool database_execute(struct database *database, const char *sql);

bool database_next_row(struct database *database);

/* The current row's columns, which last until the next call that moves on. NULL reads as empty. */
int64_t database_number(const struct database *database, int column);
const char *database_text(const struct database *database, int column);
struct bytes database_blob(const struct database *database, int column);

#endif
