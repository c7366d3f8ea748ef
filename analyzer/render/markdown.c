#include "analyzer/render/display.h"
#include "analyzer/render/render.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool starts_with(const char *at, const char *end, const char *text)
{
    return (size_t)(end - at) >= strlen(text) && strncasecmp(at, text, strlen(text)) == 0;
}

/* GitHub turns addresses, @users, #issues and :emoji: into links and pictures, and does most of
 * that after it has removed the backslashes. It leaves only code alone. */
static bool may_become_link(const char *word, const char *end)
{
    for (const char *at = word; at + 1 < end; at++) {
        size_t emoji = *at == ':' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz_+-0123456789") : 0;
        bool is_emoji =
            emoji > 0 && at[1 + emoji] == ':' && (at == word || !isalnum((unsigned char)at[-1]));
        if (*at == '@' || (*at == '#' && isdigit((unsigned char)at[1])) || is_emoji ||
            starts_with(at, end, "://") || starts_with(at, end, "www.")) {
            return true;
        }
    }
    return false;
}

/* The fence is longer than all of the word's own backticks together. */
static void put_code(const char *word, const char *end, bool is_in_table, FILE *out)
{
    size_t backticks = 0;
    for (const char *at = word; at < end; at++) {
        backticks += *at == '`';
    }
    for (size_t i = 0; i <= backticks; i++) {
        fputc('`', out);
    }
    fputs(backticks ? " " : "", out);
    for (const char *at = word; at < end; at++) {
        fputs(*at == '|' && is_in_table ? "\\" : "", out);
        fputc(*at, out);
    }
    fputs(backticks ? " " : "", out);
    for (size_t i = 0; i <= backticks; i++) {
        fputc('`', out);
    }
}

static void put_text(const char *text, bool is_in_table, FILE *out)
{
    while (*text) {
        const char *end = text + (*text == ' ' ? 1 : strcspn(text, " "));
        if (may_become_link(text, end)) {
            put_code(text, end, is_in_table, out);
            text = end;
        }
        for (; text < end; text++) {
            if (strchr("\\`*_[]<>|&$~#@!", *text)) {
                fputc('\\', out);
            }
            fputc(*text, out);
        }
    }
}

/* A title that leads a line of the text form ends in a colon. */
static void put_title(struct arena *arena, const char *title, FILE *out)
{
    size_t length = strlen(title);
    bool has_colon = length > 0 && title[length - 1] == ':';
    char *plain = ARENA_NEW(arena, char, length + 1);
    for (size_t i = 0; plain && i < length - has_colon; i++) {
        plain[i] = (char)(has_colon ? toupper((unsigned char)title[i]) : title[i]);
    }
    put_text(plain ? plain : "", true, out);
}

static void put_paragraph(struct arena *arena, const char *lead, const char *text, FILE *out)
{
    fputs(lead, out);
    put_text(display_escape(arena, text), false, out);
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
    put_text(text, true, out);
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
            put_title(arena, column->title, out);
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
