/* A source file, line by line. */
#ifndef ANALYZER_ENGINE_REPORTS_SOURCE_TEXT_H
#define ANALYZER_ENGINE_REPORTS_SOURCE_TEXT_H

#include "base/arena.h"

#include <stdint.h>

enum source_language {
    SOURCE_JAVA,
    SOURCE_KOTLIN,
    SOURCE_CLOJURE,
    SOURCE_OTHER, /* with Java's comments and strings, as Scala and Groovy have */
};

/* Lines count from 1. */
struct source_text {
    const char *path;
    enum source_language language;
    const char *whole; /* UTF-8, with "\n" at the end of every line */
    const char *code;  /* the same, with spaces for comments and quotes for what strings hold */
    uint32_t *starts;  /* the offset of each line in both, and one more */
    uint32_t line_count;
};

/* Takes UTF-8, or else Latin-1, with any kind of line end. The text lives in the arena, as `path`
 * must. NULL if memory ran out. */
const struct source_text *source_text_of(const char *path, const char *bytes, size_t size,
                                         struct arena *arena);

/* A line without its end, in the arena; NULL if the file has no such line. */
const char *source_line(const struct source_text *text, uint32_t line, struct arena *arena);

/* The first character of a line's code, in `text->code`; NULL if the line has none. */
const char *source_line_code(const struct source_text *text, uint32_t line);

/* The line that holds this place in `text->code`. */
uint32_t source_line_at(const struct source_text *text, const char *place);

/* The next `word` in some code that is not part of a longer name, from `start` on; or NULL. */
const char *source_find_word(const struct source_text *text, const char *start, const char *word);

/* The line with spaces in place of its tabs, in the arena. */
const char *source_expand_tabs(const char *line, struct arena *arena);

#endif
