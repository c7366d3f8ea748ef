/* Text as a terminal shows it. Needs a UTF-8 LC_CTYPE; returned strings live in the arena. */
#ifndef ANALYZER_RENDER_DISPLAY_H
#define ANALYZER_RENDER_DISPLAY_H

#include "analyzer/engine/reports/result.h"

/* The text with every control character written as an escape, so that it cannot act. */
const char *display_escape(struct arena *arena, const char *text);

/* Whether people see the column: it has a title, and a value in some row. */
bool display_shows_column(const struct table *table, size_t column);

/* A cell for people: escaped text, or a number with its unit. */
const char *display_cell(struct arena *arena, const struct column *column, struct cell cell);

/* What goes before a cell to show its row's depth: a space for each level, in the first column of
 * names. A deep tree starts again at the left, and gives the depth as a number. */
const char *display_indent(struct arena *arena, const struct table *table, size_t row,
                           size_t column);

/* The columns that escaped text takes. */
size_t display_width(const char *text);

/* Cuts the end of escaped text to fit `width`. */
const char *display_cut(struct arena *arena, const char *text, size_t width);

/* Fits a name into `width` and keeps its end: packages become initials, then the start is cut. */
const char *display_shorten(struct arena *arena, const char *name, size_t width);

#endif
