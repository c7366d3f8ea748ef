/* Goes on reading a gzipped file that grows as profile/gzip_appender.h describes. A mark is the
 * inflater's state just before the file's ending, which the next write replaces. */
#ifndef ANALYZER_INPUT_SOURCE_MARK_H
#define ANALYZER_INPUT_SOURCE_MARK_H

#include "analyzer/input/source.h"

struct source_mark;

/* As source_open, and reading to the end sets a mark if the file has such an ending. */
struct source *source_open_marking(const char *path, struct error *error);

/* Hands the mark over, if the caller has used exactly the content before it: that is all that it
 * has read but the last `unused_size` bytes. Otherwise NULL. */
struct source_mark *source_take_mark(struct source *source, size_t unused_size);

/* A source of the content after the mark. It has no head, and sets a mark of its own. NULL if the
 * file cannot be opened, has not grown, or has other bytes just before the mark than it had. */
struct source *source_resume(const char *path, struct source_mark *mark);

void source_mark_destroy(struct source_mark *mark);

#endif
