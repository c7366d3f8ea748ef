#include "analyzer/render/display.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#define ELLIPSIS "..."
#define PACKAGE_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

enum {
    MAX_INDENT = 32,
    ELLIPSIS_WIDTH = sizeof ELLIPSIS - 1,
    MAX_ESCAPE = sizeof "\\U0010ffff" - 1
};

struct character {
    wchar_t code;
    size_t size;
    int width; /* negative if it must not reach a terminal */
};

static bool reorders_text(wchar_t code)
{
    return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static struct character next_character(const char *text)
{
    struct character character = {(unsigned char)*text, 1, -1};
    if (character.code < 0x80) {
        character.width = isprint(character.code) ? 1 : -1;
        return character;
    }
    mbstate_t state = {0};
    size_t available = strnlen(text, 4);
    size_t size = mbrtowc(&character.code, text, available, &state);
    if (size <= available) {
        character.size = size;
        character.width = reorders_text(character.code) ? -1 : wcwidth(character.code);
    }
    return character;
}

const char *display_escape(struct arena *arena, const char *text)
{
    size_t escapes = 0;
    for (const char *at = text; *at;) {
        struct character character = next_character(at);
        escapes += character.width < 0;
        at += character.size;
    }
    if (escapes == 0) {
        return text;
    }
    char *escaped = ARENA_NEW(arena, char, strlen(text) + escapes * MAX_ESCAPE + 1);
    if (!escaped) {
        return "";
    }
    for (char *end = escaped; *text;) {
        struct character character = next_character(text);
        unsigned code = (unsigned)character.code;
        if (character.width >= 0) {
            end = mempcpy(end, text, character.size);
        } else {
            end += snprintf(end, MAX_ESCAPE + 1, code <= 0xff ? "\\x%02x" : "\\u%04x", code);
        }
        text += character.size;
    }
    return escaped;
}

bool display_shows_column(const struct table *table, size_t column)
{
    for (size_t row = 0; table->columns.items[column].title && row < table->depths.count; row++) {
        struct cell cell = table_cell(table, row, column);
        if (cell.text || !isnan(cell.number)) {
            return true;
        }
    }
    return false;
}

const char *display_cell(struct arena *arena, const struct column *column, struct cell cell)
{
    if (unit_is_text(column->unit)) {
        return cell.text ? display_escape(arena, cell.text) : "";
    }
    if ((column->style & COLUMN_BLANK_ZERO) && cell.number == 0) {
        return "";
    }
    bool has_plus = (column->style & COLUMN_SIGNED) && cell.number > 0;
    bool is_rate = (column->style & COLUMN_PER_SECOND) && !isnan(cell.number) && cell.number != 0;
    return arena_format(arena, "%s%s%s", has_plus ? "+" : "",
                        quantity_format(cell.number, column->unit).text, is_rate ? "/s" : "");
}

static size_t first_name_column(const struct table *table)
{
    size_t index = 0;
    while (index < table->columns.count &&
           !(table->columns.items[index].title && table->columns.items[index].unit == UNIT_NAME)) {
        index++;
    }
    return index;
}

const char *display_indent(struct arena *arena, const struct table *table, size_t row,
                           size_t column)
{
    uint32_t depth = table->depths.items[row];
    if (depth == 0 || column != first_name_column(table)) {
        return "";
    }
    if (depth < MAX_INDENT) {
        return arena_format(arena, "%*s", (int)depth, "");
    }
    return arena_format(arena, "%*s[%u] ", (int)(depth % MAX_INDENT), "", depth);
}

/* Moves past characters while they fit into `*width`, and takes them off it. */
static const char *advance(const char *text, size_t *width)
{
    while (*text) {
        struct character character = next_character(text);
        size_t taken = character.width < 0 ? 1 : (size_t)character.width;
        if (taken > *width) {
            break;
        }
        *width -= taken;
        text += character.size;
    }
    return text;
}

size_t display_width(const char *text)
{
    size_t left = SIZE_MAX;
    advance(text, &left);
    return SIZE_MAX - left;
}

const char *display_cut(struct arena *arena, const char *text, size_t width)
{
    if (display_width(text) <= width || width <= ELLIPSIS_WIDTH) {
        return text;
    }
    size_t room = width - ELLIPSIS_WIDTH;
    return arena_format(arena, "%.*s" ELLIPSIS, (int)(advance(text, &room) - text), text);
}

const char *display_shorten(struct arena *arena, const char *name, size_t width)
{
    size_t full_width = display_width(name);
    if (full_width <= width || width <= ELLIPSIS_WIDTH) {
        return name;
    }
    char *initials = ARENA_NEW(arena, char, strlen(name) + 1);
    if (!initials) {
        return "";
    }
    char *end = initials;
    size_t length;
    while (full_width > width && (length = strspn(name, PACKAGE_LETTERS)) && name[length] == '.') {
        *end++ = name[0];
        *end++ = '.';
        name += length + 1;
        full_width -= length - 1;
    }
    memcpy(end, name, strlen(name) + 1);
    if (full_width <= width) {
        return initials;
    }
    size_t dropped = full_width - width + ELLIPSIS_WIDTH;
    const char *kept = advance(initials, &dropped);
    if (dropped > 0) { /* the cut fell inside a wide character */
        kept += next_character(kept).size;
    }
    return arena_format(arena, ELLIPSIS "%s", kept + (*kept == '.'));
}
