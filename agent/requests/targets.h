/* Tells by its name alone whether a class is to be changed, as it is asked about every class. */
#ifndef AGENT_REQUESTS_TARGETS_H
#define AGENT_REQUESTS_TARGETS_H

#include <stdbool.h>

/* A class's name has slashes, as in a class file. */

/* The class in jvmprof.frameworks that picks its methods, or NULL. */
const char *target_framework(const char *class_name);

/* Whether java.lang.VirtualThread is to be changed as well. */
void targets_follow_virtual_threads(bool is_on);

/* Whether `trace`, a CLASS.METHOD, is in this class. A nested class may have "." for "$". */
bool target_is_traced(const char *class_name, const char *trace);

/* Whether the hooks themselves use the class, so that tracing it would never end. */
bool target_is_off_limits(const char *class_name);

#endif
