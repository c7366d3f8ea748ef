/* What a comparison says about the code of two builds. */
#ifndef ANALYZER_ENGINE_REPORTS_CODE_CHANGES_H
#define ANALYZER_ENGINE_REPORTS_CODE_CHANGES_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/stats/builds/builds.h"

/* In all of these, `builds` is NULL for two views of one run. */

/* Names the libraries whose version changed, in a sentence and in the table "libraries". */
void code_describe_libraries(const struct builds *builds, struct result *result);

/* Notes what could not be matched. */
void code_note_limits(const struct builds *builds, struct result *result);

/* Explains a name that is shown, if it stands for several numbered ones. */
void code_note_name(const struct builds *builds, const char *name, struct result *result);

/* Of a node that was named along `dimension`. All is unknown for one that names no method. */
struct code_history code_history_of(const struct builds *builds, const struct tree *tree,
                                    const struct node *node, const struct dimension *dimension,
                                    struct arena *arena);

/* As the cell of a column of UNIT_BOOLEAN. */
double code_change_number(enum code_change change);

#endif
