/* From an HPROF file to a dump. */
#ifndef ANALYZER_HEAP_HPROF_READ_H
#define ANALYZER_HEAP_HPROF_READ_H

#include "analyzer/heap/dump.h"
#include "analyzer/input/source.h"

/* Whether a file that starts like this is a heap dump. */
bool hprof_recognizes(struct bytes head);

/*
 * Reads `source` from its start, and shows progress. A file that is cut off or damaged gives what
 * came before that point, and a warning. Release `dump` even if this fails.
 */
bool hprof_read(struct heap_dump *dump, struct source *source, struct error *error);

#endif
