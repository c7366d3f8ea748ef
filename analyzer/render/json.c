#include "analyzer/render/render.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum {
    SIGNIFICANT_DIGITS = 15,
    MAX_INDENTED_DEPTH = 256 /* indents grow with the square of a tree's depth */
};

static json_t *cell_value(struct cell cell, enum unit unit)
{
    if (cell.text) {
        return json_string(cell.text);
    }
    if (isnan(cell.number)) {
        return json_null();
    }
    if (unit == UNIT_BOOLEAN) {
        return json_boolean(cell.number != 0);
    }
    bool is_whole = cell.number == floor(cell.number) && fabs(cell.number) < 0x1p63;
    return is_whole ? json_integer((json_int_t)cell.number) : json_real(cell.number);
}

static bool add_fields(json_t *object, const struct table *table, size_t row)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if (column->key &&
            json_object_set_new(object, column->key,
                                cell_value(table_cell(table, row, i), column->unit)) != 0) {
            return false;
        }
    }
    return true;
}

static bool add_rows(json_t *rows, const struct table *table)
{
    ARRAY(json_t *) lists = {0}; /* where a row of each depth goes */
    bool is_whole = ARRAY_APPEND(&lists, rows);
    for (size_t row = 0; is_whole && row < table->depths.count; row++) {
        size_t depth = table->depths.items[row];
        lists.count = depth < lists.count ? depth + 1 : lists.count;
        json_t *object = json_object();
        is_whole = json_array_append_new(lists.items[lists.count - 1], object) == 0 &&
                   add_fields(object, table, row);
        if (is_whole && table->shape == TABLE_TREE) {
            json_t *children = json_array();
            is_whole = json_object_set_new(object, "children", children) == 0 &&
                       ARRAY_APPEND(&lists, children);
        }
    }
    free(lists.items);
    return is_whole;
}

static bool add_table(json_t *root, const struct table *table)
{
    bool is_record = table->shape == TABLE_RECORD;
    if (!table->key) {
        return !is_record || add_fields(root, table, 0);
    }
    json_t *value = is_record ? json_object() : json_array();
    if (json_object_set_new(root, table->key, value) != 0) {
        return false;
    }
    return is_record ? add_fields(value, table, 0) : add_rows(value, table);
}

size_t render_depth(const struct result *result)
{
    size_t deepest = 0;
    for (size_t i = 0; i < result->tables.count; i++) {
        const struct table *table = result->tables.items[i];
        for (size_t row = 0; row < table->depths.count; row++) {
            size_t levels = (size_t)table->depths.items[row] + 1;
            deepest = levels > deepest ? levels : deepest;
        }
    }
    return deepest;
}

bool render_json_value(const json_t *value, size_t flags, FILE *out)
{
    return json_dumpf(value, out, flags) == 0 || ferror(out);
}

bool render_json(const struct result *result, FILE *out)
{
    json_t *root = json_object();
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < result->tables.count; i++) {
        is_whole = add_table(root, result->tables.items[i]);
    }
    json_t *notes = json_array();
    is_whole &= json_object_set_new(root, "notes", notes) == 0;
    for (size_t i = 0; is_whole && i < result->notes.count; i++) {
        is_whole = json_array_append_new(notes, json_string(result->notes.items[i])) == 0;
    }
    if (is_whole) {
        size_t layout = render_depth(result) > MAX_INDENTED_DEPTH ? JSON_COMPACT : JSON_INDENT(1);
        is_whole = render_json_value(root, layout | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS), out);
        fputc('\n', out);
    }
    json_decref(root);
    return is_whole;
}
