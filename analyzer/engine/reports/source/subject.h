/* The functions whose lines a listing shows, in one of the compared models. */
#ifndef ANALYZER_ENGINE_REPORTS_SOURCE_SUBJECT_H
#define ANALYZER_ENGINE_REPORTS_SOURCE_SUBJECT_H

#include "analyzer/engine/reports/source/outline.h"
#include "analyzer/engine/select/view.h"

struct subject {
    bool *has_function; /* the method's overloads, and the functions in them */
    uint32_t function;  /* one that was asked for; NO_ID if the model lacks the method */
};

/* Finds the method, and the lambdas that are named after it. The subject is usable, and empty, if
 * the view lacks the method. */
bool subject_find(struct subject *subject, const struct view *view, const char *method,
                  struct arena *arena, struct error *error);

/* Which lines of the text the subject's functions take, by line, in the arena. Sets `*declared` to
 * the same for only the declarations that were found. NULL if memory ran out. */
const bool *subject_lines(const struct subject *subject, const struct model *model,
                          const struct source_text *text, const bool **declared,
                          struct arena *arena);

/* Adds the lambdas, local functions and anonymous classes that lie wholly in the declared lines. */
void subject_add_nested(struct subject *subject, const struct model *model,
                        const struct source_text *text, const bool *declared, struct arena *arena);

#endif
