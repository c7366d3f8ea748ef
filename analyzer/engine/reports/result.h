/* A query's answer: tables and sentences, which render/ turns into text, CSV or JSON.
 *
 * Everything is copied into the result. If memory runs out, later calls do nothing and
 * result_failed says so; a NULL table is accepted everywhere. */
#ifndef ANALYZER_ENGINE_REPORTS_RESULT_H
#define ANALYZER_ENGINE_REPORTS_RESULT_H

#include "analyzer/engine/model/model.h"
#include "base/arena.h"
#include "base/array.h"
#include "base/units.h"

enum column_style {
    COLUMN_PER_SECOND = 1 << 0, /* shown with "/s" */
    COLUMN_SIGNED = 1 << 1,     /* shown with its sign, and coloured by it */
    COLUMN_OWN_LINE = 1 << 2,   /* text shown under the row, whole, after its title if it has one */
    COLUMN_OPTIONAL = 1 << 3,   /* left out of text when room is short */
    COLUMN_BLANK_ZERO = 1 << 4, /* people see nothing for 0 */
};

struct column {
    const char *key;   /* in JSON and CSV; NULL for text alone */
    const char *title; /* in text; NULL for JSON and CSV alone */
    enum unit unit;
    unsigned style;
};

struct cell {
    double number;    /* NAN if unknown */
    const char *text; /* if unit_is_text; NULL if unknown */
};

enum table_shape {
    TABLE_ROWS,   /* in JSON an array of objects */
    TABLE_TREE,   /* rows with depths, parents first; in JSON nested under "children" */
    TABLE_RECORD, /* one row: an object in JSON, and a "title  value" line per field in text */
    TABLE_PROSE,  /* only its title, and only in text */
};

struct table {
    struct result *result;
    enum table_shape shape;
    const char *key;   /* in JSON; NULL keeps rows out, and puts a record's fields at the top */
    const char *title; /* in text, or NULL */
    ARRAY(struct column) columns;
    ARRAY(struct cell) cells;             /* row by row */
    ARRAY(uint32_t) depths;               /* one per row */
    ARRAY(struct frame_reference) frames; /* of the first rows; see table_frame */
};

/* Starts zeroed. */
struct result {
    ARRAY(struct table *) tables;
    ARRAY(const char *) notes;
    const struct table *main_table; /* the one that CSV shows; by default the first with rows */
    struct arena arena;
};

/* Adds a table. `key` and the columns' strings must outlive the result; `title` may be NULL. */
struct table *result_table(struct result *result, enum table_shape shape, const char *key,
                           const char *title);

/* Adds a line that only text shows, at this place among the tables. */
void result_say(struct result *result, const char *format, ...) PRINTF_LIKE(2);

/* Adds a sentence on what is missing, doubtful or empty. Every format shows it. */
void result_note(struct result *result, const char *format, ...) PRINTF_LIKE(2);

bool result_failed(const struct result *result);
void result_release(struct result *result);

/* Columns come before the first row. */
void table_columns(struct table *table, const struct column *columns, size_t count);
void table_column(struct table *table, struct column column);

/* Starts a row, whose cells are then given from left to right. Those left out are unknown. */
void table_row(struct table *table, uint32_t depth);
void table_number(struct table *table, double number);
void table_text(struct table *table, const char *text);

/* Says which code the current row is about, so that a view can find its source. A row for a method
 * has one of that method's frames, and a row of a comparison has the later side's if it can. The
 * frame is not copied, and is good for as long as its model. */
void table_set_frame(struct table *table, struct frame_reference frame);
struct frame_reference table_frame(const struct table *table, size_t row);

/* Adds a column and its value to a TABLE_RECORD. Text leaves out a field that is unknown. */
void record_number(struct table *record, struct column column, double number);
void record_text(struct table *record, struct column column, const char *text);

struct cell table_cell(const struct table *table, size_t row, size_t column);

static inline bool unit_is_text(enum unit unit)
{
    return unit == UNIT_TEXT || unit == UNIT_NAME || unit == UNIT_DRAWING;
}

#endif
