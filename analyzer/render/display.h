/* Text as a terminal shows it. Needs a UTF-8 LC_CTYPE; returned strings live in the arena. */
#ifndef ANALYZER_RENDER_DISPLAY_H
#define ANALYZER_RENDER_DISPLAY_H

#include "analyzer/query/result.h"

/* The text with every control character written as an escape, so that it cannot act. */
const char *display_escape(struct arena *arena, const char *text);

/* A cell for people: escaped text, or a number with its unit. */
const char *display_cell(struct arena *arena, const struct column *column, struct cell cell);

/* The columns that escaped text takes. */
size_t display_width(const char *text);

/* Cuts the end of escaped text to fit `width`. */
const char *display_cut(struct arena *arena, const char *text, size_t width);

/* Fits a name into `width` and keeps its end: packages become initials, then the start is cut. */
const char *display_shorten(struct arena *arena, const char *name, size_t width);

#endif
