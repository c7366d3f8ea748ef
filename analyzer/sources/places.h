/* Where sources usually are. Each function appends paths, which live in the arena. */
#ifndef ANALYZER_SOURCES_PLACES_H
#define ANALYZER_SOURCES_PLACES_H

#include "analyzer/engine/model/model.h"

typedef ARRAY(const char *) path_list;

/* The source folders of the project under the current folder, and of its modules. */
void places_in_project(path_list *paths, struct arena *arena);

/* The -sources.jar that belongs to a recorded jar, if there is one. */
void places_beside_jar(const char *jar, path_list *paths, struct arena *arena);

/* The src.zip of the installed JDK that is nearest to the recorded one, of the same feature
 * release. Returns that JDK's version if it is known to differ from the recorded one, and else
 * NULL. */
const char *places_in_jdk(const struct model *model, path_list *paths, struct arena *arena);

#endif
