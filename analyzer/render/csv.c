#include "analyzer/render/render.h"

#include <math.h>
#include <string.h>

static void put_text(const char *text, FILE *out)
{
    /* A spreadsheet runs a cell that starts with one of these as a formula. */
    bool is_formula = *text && strchr("=+-@\t\r", *text);
    bool is_quoted = strpbrk(text, "\",\r\n") != NULL;
    fputs(is_quoted ? "\"" : "", out);
    fputs(is_formula ? "'" : "", out);
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte == '"') {
            fputs("\"\"", out);
        } else if (byte < ' ' && !strchr("\t\r\n", byte)) {
            fprintf(out, "\\x%02x", byte);
        } else {
            fputc(byte, out);
        }
    }
    fputs(is_quoted ? "\"" : "", out);
}

static void put_cell(struct cell cell, enum unit unit, FILE *out)
{
    if (cell.text) {
        put_text(cell.text, out);
    } else if (isnan(cell.number)) {
        return;
    } else if (unit == UNIT_BOOLEAN) {
        fputs(cell.number != 0 ? "true" : "false", out);
    } else {
        fprintf(out, cell.number == floor(cell.number) ? "%.0f" : "%.15g", cell.number);
    }
}

void render_csv(const struct table *table, FILE *out)
{
    bool is_tree = table->shape == TABLE_TREE;
    for (size_t line = 0; line <= table->depths.count; line++) {
        if (is_tree && line == 0) {
            fputs("depth", out);
        } else if (is_tree) {
            fprintf(out, "%u", table->depths.items[line - 1]);
        }
        const char *separator = is_tree ? "," : "";
        for (size_t i = 0; i < table->columns.count; i++) {
            const struct column *column = &table->columns.items[i];
            if (column->key) {
                fputs(separator, out);
                separator = ",";
                put_cell(line ? table_cell(table, line - 1, i) : (struct cell){NAN, column->key},
                         column->unit, out);
            }
        }
        fputc('\n', out);
    }
}
