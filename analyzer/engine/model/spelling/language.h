/* Undoes what a compiler did to the names in its source. To add a language, define it in a file of
 * its own, and list it in spelling.c. */
#ifndef ANALYZER_ENGINE_MODEL_SPELLING_LANGUAGE_H
#define ANALYZER_ENGINE_MODEL_SPELLING_LANGUAGE_H

#include "base/arena.h"

/* A method's name in parts, none of them NULL. */
struct name_parts {
    const char *package; /* empty, or with its last dot */
    const char *class_name;
    const char *separator;
    const char *method;
};

struct language {
    const char *files[4]; /* how the names of its source files end */
    const char *runtime;  /* how the packages of its library start */
    /* For an input without file names. `has_runtime`: the input has frames of the library. */
    bool (*recognizes)(struct name_parts name, bool has_runtime);
    struct name_parts (*spell)(struct name_parts name, struct arena *arena);
};

extern const struct language SCALA, KOTLIN, CLOJURE;

struct replacement {
    const char *code; /* NULL ends a table */
    const char *text; /* no longer than the code */
};

/* The strings that these return are their argument, or live in the arena. */
const char *text_replace(const char *text, const struct replacement *table, struct arena *arena);
const char *text_before(const char *text, const char *end, struct arena *arena);
const char *text_without_end(const char *text, const char *end, struct arena *arena);

bool text_starts_with(const char *text, const char *start);
bool text_ends_with(const char *text, const char *end);

/* The last `marker` in the text, if only digits follow it, and at least one. Otherwise NULL. */
const char *text_numbered_end(const char *text, const char *marker);

#endif
