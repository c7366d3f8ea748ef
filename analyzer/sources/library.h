/* Finds the source file of a recorded method on this machine. */
#ifndef ANALYZER_SOURCES_LIBRARY_H
#define ANALYZER_SOURCES_LIBRARY_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/reports/source/finder.h"
#include "analyzer/sources/places.h"
#include "base/arguments.h"

extern const struct flag SOURCE_FLAGS[];

/* Nothing is read until a source is asked for. */
struct source_library {
    struct source_finder finder;
    path_list given;   /* by --src */
    path_list project; /* once `knows_project` */
    bool knows_project;
    bool uses_only_given;
    ARRAY(struct source_root *) roots; /* all that were searched so far */
    struct arena arena;
};

/* Fails if a value of --src is no folder and no archive. Close the library either way. */
bool source_library_open(struct source_library *library, const struct arguments *arguments,
                         struct error *error);
void source_library_close(struct source_library *library);

/* Copies into the model the source files of its methods that the places of --src have. Returns
 * their number. */
size_t source_library_keep(struct source_library *library, struct model *model);

#endif
