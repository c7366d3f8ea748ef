#include "analyzer/engine/reports/questions/answer.h"

#include <string.h>

static const char *const UNIT_NAMES[] = {
    [UNIT_TEXT] = "text",       [UNIT_NAME] = "name",       [UNIT_DRAWING] = "drawing",
    [UNIT_COUNT] = "count",     [UNIT_NANOSECONDS] = "ns",  [UNIT_BYTES] = "bytes",
    [UNIT_PERCENT] = "percent", [UNIT_NUMBER] = "number",   [UNIT_ID] = "id",
    [UNIT_OFFSET] = "offset",   [UNIT_BOOLEAN] = "boolean", [UNIT_BAR] = "bar",
};

static const char *const SHAPE_NAMES[] = {[TABLE_ROWS] = "rows",
                                          [TABLE_TREE] = "tree",
                                          [TABLE_RECORD] = "record",
                                          [TABLE_PROSE] = "prose"};

struct lists {
    struct buffer numbers;
    struct buffer texts;
};

static void put_number(struct lists *lists, double number)
{
    buffer_add(&lists->numbers, &number, sizeof number);
}

static void put_text(struct lists *lists, const char *text)
{
    put_number(lists, text != NULL);
    if (text) {
        buffer_add(&lists->texts, text, strlen(text) + 1);
    }
}

static void put_column(struct lists *lists, const struct column *column)
{
    put_text(lists, column->key);
    put_text(lists, column->title);
    put_text(lists, UNIT_NAMES[column->unit]);
    put_number(lists, unit_is_text(column->unit));
    put_number(lists, column->style & COLUMN_PER_SECOND);
    put_number(lists, column->style & COLUMN_SIGNED);
    put_number(lists, column->style & COLUMN_OWN_LINE);
}

static void put_table(struct lists *lists, const struct table *table)
{
    put_text(lists, SHAPE_NAMES[table->shape]);
    put_text(lists, table->key);
    put_text(lists, table->title);
    put_number(lists, (double)table->columns.count);
    for (size_t i = 0; i < table->columns.count; i++) {
        put_column(lists, &table->columns.items[i]);
    }
    put_number(lists, (double)table->depths.count);
    for (size_t row = 0; row < table->depths.count; row++) {
        put_number(lists, table->depths.items[row]);
        for (size_t i = 0; i < table->columns.count; i++) {
            struct cell cell = table_cell(table, row, i);
            if (unit_is_text(table->columns.items[i].unit)) {
                put_text(lists, cell.text);
            } else {
                put_number(lists, cell.number);
            }
        }
    }
}

static void put_result(struct lists *lists, const struct result *result)
{
    put_text(lists, NULL);
    put_number(lists, (double)result->tables.count);
    for (size_t i = 0; i < result->tables.count; i++) {
        put_table(lists, result->tables.items[i]);
    }
    put_number(lists, (double)result->notes.count);
    for (size_t i = 0; i < result->notes.count; i++) {
        put_text(lists, result->notes.items[i]);
    }
}

void answer_encode(const struct result *result, const struct error *error, struct buffer *out)
{
    struct lists lists = {0};
    if (error || result_failed(result)) {
        put_text(&lists, error ? error->cause : "memory ran out");
    } else {
        put_result(&lists, result);
    }
    double count = (double)lists.numbers.bytes.count / sizeof(double);
    buffer_add(out, &count, sizeof count);
    buffer_add(out, lists.numbers.bytes.items, lists.numbers.bytes.count);
    buffer_add(out, lists.texts.bytes.items, lists.texts.bytes.count);
    out->failed |= lists.numbers.failed || lists.texts.failed;
    buffer_release(&lists.numbers);
    buffer_release(&lists.texts);
}
