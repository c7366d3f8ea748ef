/* Has a running JVM write a heap dump. */
#ifndef ANALYZER_HEAP_CAPTURE_H
#define ANALYZER_HEAP_CAPTURE_H

#include "analyzer/input/source.h"

#include <stdio.h>
#include <sys/types.h>

/*
 * Tells `notices` that the JVM will pause, dumps its live objects, and returns the dump, or NULL.
 * Nothing is left on disk but the file `keep_path`, which must be new and may be NULL.
 */
struct source *heap_capture(pid_t pid, const char *keep_path, FILE *notices, struct error *error);

#endif
