#include "analyzer/engine/reports/result.h"

#include "base/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct cell UNKNOWN_CELL = {NAN, NULL};

static const char *copy_text(struct result *result, const char *text)
{
    return text ? utf8_copy(&result->arena, text, strlen(text)) : NULL;
}

static bool accepts_more(const struct table *table)
{
    return table && !table->result->arena.failed;
}

struct table *result_table(struct result *result, enum table_shape shape, const char *key,
                           const char *title)
{
    struct table *table = ARENA_NEW(&result->arena, struct table, 1);
    if (!table || !ARRAY_APPEND(&result->tables, table)) {
        result->arena.failed = true;
        return NULL;
    }
    *table = (struct table){
        .result = result, .shape = shape, .key = key, .title = copy_text(result, title)};
    if (shape == TABLE_RECORD) {
        table_row(table, 0);
    }
    return table;
}

void result_say(struct result *result, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    result_table(result, TABLE_PROSE, NULL, arena_format_list(&result->arena, format, values));
    va_end(values);
}

void result_note(struct result *result, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *note = copy_text(result, arena_format_list(&result->arena, format, values));
    va_end(values);
    for (size_t i = 0; i < result->notes.count; i++) {
        if (strcmp(result->notes.items[i], note) == 0) {
            return;
        }
    }
    result->arena.failed |= !ARRAY_APPEND(&result->notes, note);
}

bool result_failed(const struct result *result)
{
    return result->arena.failed;
}

void result_release(struct result *result)
{
    for (size_t i = 0; i < result->tables.count; i++) {
        free(result->tables.items[i]->columns.items);
        free(result->tables.items[i]->cells.items);
        free(result->tables.items[i]->depths.items);
        free(result->tables.items[i]->frames.items);
    }
    free(result->tables.items);
    free(result->notes.items);
    arena_release(&result->arena);
    *result = (struct result){0};
}

void table_column(struct table *table, struct column column)
{
    if (accepts_more(table)) {
        table->result->arena.failed |= !ARRAY_APPEND(&table->columns, column);
    }
}

void table_columns(struct table *table, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        table_column(table, columns[i]);
    }
}

static void add_cell(struct table *table, struct cell cell)
{
    table->result->arena.failed |= !ARRAY_APPEND(&table->cells, cell);
}

void table_row(struct table *table, uint32_t depth)
{
    while (accepts_more(table) && table->cells.count < table->depths.count * table->columns.count) {
        add_cell(table, UNKNOWN_CELL);
    }
    if (accepts_more(table)) {
        table->result->arena.failed |= !ARRAY_APPEND(&table->depths, depth);
    }
}

void table_number(struct table *table, double number)
{
    if (accepts_more(table)) {
        add_cell(table, (struct cell){isfinite(number) ? number : NAN, NULL});
    }
}

void table_text(struct table *table, const char *text)
{
    if (accepts_more(table)) {
        add_cell(table, (struct cell){NAN, copy_text(table->result, text)});
    }
}

void table_set_frame(struct table *table, struct frame_reference frame)
{
    while (accepts_more(table) && table->frames.count < table->depths.count) {
        table->result->arena.failed |= !ARRAY_APPEND(&table->frames, (struct frame_reference){0});
    }
    if (accepts_more(table) && table->frames.count > 0) {
        table->frames.items[table->frames.count - 1] = frame;
    }
}

struct frame_reference table_frame(const struct table *table, size_t row)
{
    return row < table->frames.count ? table->frames.items[row] : (struct frame_reference){0};
}

void record_number(struct table *record, struct column column, double number)
{
    table_column(record, column);
    table_number(record, number);
}

void record_text(struct table *record, struct column column, const char *text)
{
    table_column(record, column);
    table_text(record, text);
}

struct cell table_cell(const struct table *table, size_t row, size_t column)
{
    size_t index = row * table->columns.count + column;
    return index < table->cells.count ? table->cells.items[index] : UNKNOWN_CELL;
}
