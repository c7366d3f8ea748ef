#include "analyzer/render/display.h"
#include "analyzer/render/render.h"

#include <string.h>

static void put_text(const char *text, FILE *out)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&$~#@!", *text)) {
            fputc('\\', out);
        }
        fputc(*text, out);
    }
}

static void put_paragraph(struct arena *arena, const char *lead, const char *text, FILE *out)
{
    fputs(lead, out);
    put_text(display_escape(arena, text), out);
    fputs("\n\n", out);
}

/* Markdown drops the plain spaces at the start of a cell. */
static void put_cell(struct arena *arena, const struct table *table, size_t row, size_t column,
                     FILE *out)
{
    const char *text = arena_format(
        arena, "%s%s", display_indent(arena, table, row, column),
        display_cell(arena, &table->columns.items[column], table_cell(table, row, column)));
    for (; *text == ' '; text++) {
        fputs("&ensp;", out);
    }
    put_text(text, out);
}

enum {
    TITLE_LINE,
    RULE_LINE,
    FIRST_ROW_LINE
};

static void put_line(struct arena *arena, const struct table *table, const bool *is_shown,
                     size_t line, FILE *out)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if (!is_shown[i]) {
            continue;
        }
        fputs("| ", out);
        if (line == TITLE_LINE) {
            put_text(column->title, out);
        } else if (line == RULE_LINE) {
            fputs(unit_is_text(column->unit) ? "---" : "--:", out);
        } else {
            put_cell(arena, table, line - FIRST_ROW_LINE, i, out);
        }
        fputc(' ', out);
    }
    fputs("|\n", out);
}

static void put_table(struct arena *arena, const struct table *table, FILE *out)
{
    bool *is_shown = ARENA_NEW(arena, bool, table->columns.count);
    bool has_columns = false;
    for (size_t i = 0; is_shown && i < table->columns.count; i++) {
        is_shown[i] = display_shows_column(table, i);
        has_columns |= is_shown[i];
    }
    if (!has_columns) {
        return;
    }
    if (table->title) {
        put_paragraph(arena, "### ", table->title, out);
    }
    for (size_t line = 0; line < FIRST_ROW_LINE + table->depths.count; line++) {
        put_line(arena, table, is_shown, line, out);
    }
    fputc('\n', out);
}

bool render_markdown(const struct result *result, FILE *out)
{
    struct arena arena = {0};
    for (size_t i = 0; i < result->tables.count; i++) {
        const struct table *table = result->tables.items[i];
        if (table->shape == TABLE_PROSE) {
            put_paragraph(&arena, "", table->title, out);
        } else {
            put_table(&arena, table, out);
        }
    }
    for (size_t i = 0; i < result->notes.count; i++) {
        put_paragraph(&arena, "> ", result->notes.items[i], out);
    }
    bool has_memory = !arena.failed;
    arena_release(&arena);
    return has_memory;
}
