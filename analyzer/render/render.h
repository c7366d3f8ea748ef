/* The forms in which a result is written. The caller checks the stream for errors. */
#ifndef ANALYZER_RENDER_RENDER_H
#define ANALYZER_RENDER_RENDER_H

#include "analyzer/engine/reports/result.h"

#include <stdio.h>

enum {
    JSON_MAX_LEVELS = 10000
};

struct terminal {
    size_t width; /* in columns; 0 for no limit */
    bool has_colour;
};

/* Aligned tables, then the notes. False if memory ran out. */
bool render_text(const struct result *result, struct terminal terminal, FILE *out);

/* One table, with a header of its keys, in base units. */
void render_csv(const struct table *table, FILE *out);

/* The levels of the result's deepest tree. */
size_t render_depth(const struct result *result);

/* One object, in base units, with the notes under "notes". False if memory ran out. Jansson
 * recurses, so render_depth must be at most JSON_MAX_LEVELS. */
bool render_json(const struct result *result, FILE *out);

/* GitHub's Markdown, with the cells of the text form. False if memory ran out. */
bool render_markdown(const struct result *result, FILE *out);

struct json_t;

/* json_dumpf that returns false only if memory ran out. A failed write shows in ferror(out). */
bool render_json_value(const struct json_t *value, size_t flags, FILE *out);

#endif
