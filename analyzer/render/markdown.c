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

enum {
    TITLE_LINE,
    RULE_LINE,
    FIRST_ROW_LINE
};

static void put_line(struct arena *arena, const struct table *table, size_t line, FILE *out)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        if (!column->title) {
            continue;
        }
        fputs("| ", out);
        if (line == TITLE_LINE) {
            put_text(column->title, out);
        } else if (line == RULE_LINE) {
            fputs(unit_is_text(column->unit) ? "---" : "--:", out);
        } else {
            put_text(display_cell(arena, column, table_cell(table, line - FIRST_ROW_LINE, i)), out);
        }
        fputc(' ', out);
    }
    fputs("|\n", out);
}

static bool has_titled_column(const struct table *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (table->columns.items[i].title) {
            return true;
        }
    }
    return false;
}

bool render_markdown(const struct result *result, FILE *out)
{
    struct arena arena = {0};
    for (size_t i = 0; i < result->tables.count; i++) {
        const struct table *table = result->tables.items[i];
        if (table->shape == TABLE_PROSE) {
            put_paragraph(&arena, "", table->title, out);
        } else if (table->depths.count > 0 && has_titled_column(table)) {
            if (table->title) {
                put_paragraph(&arena, "### ", table->title, out);
            }
            for (size_t line = 0; line < FIRST_ROW_LINE + table->depths.count; line++) {
                put_line(&arena, table, line, out);
            }
            fputc('\n', out);
        }
    }
    for (size_t i = 0; i < result->notes.count; i++) {
        put_paragraph(&arena, "> ", result->notes.items[i], out);
    }
    bool has_memory = !arena.failed;
    arena_release(&arena);
    return has_memory;
}
