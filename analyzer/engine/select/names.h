/* How names are matched and taken apart. */
#ifndef ANALYZER_ENGINE_SELECT_NAMES_H
#define ANALYZER_ENGINE_SELECT_NAMES_H

#include "base/arena.h"

/* Whether `name` is `wanted`, or ends with it after a dot, a '$', a '/' or "::". */
bool name_ends_with(const char *name, const char *wanted);

/* Whether `wanted` is the request's name, that name without its HTTP method, or the end of a traced
 * method's name. The method may be in any letter case. */
bool name_is_request(const char *name, const char *wanted);

/* Whether `name` is `scope`, or lies in that package, class or namespace. */
bool name_is_within(const char *name, const char *scope);

/* The length of a Java method's class, or of its package; 0 if it has none. */
size_t name_class_length(const char *method);
size_t name_package_length(const char *method);

/* What follows a path's last slash. */
const char *name_of_file(const char *path);

/* A method without its package: "HashMap.put:612". Other names stay whole. */
const char *name_without_package(const char *method);

/* A method's name from a line of a stack trace, or from a row with a line number. */
const char *name_as_pasted(struct arena *arena, const char *text);

/* Whether `name` is `pattern`, in which '*' stands for any text and nothing else is special. */
bool name_fits_stars(const char *name, const char *pattern);

/* The text as one word of a shell command. */
const char *name_shell_quote(struct arena *arena, const char *text);

#endif
