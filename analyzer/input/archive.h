/* A zip archive, whose files are read like those of a folder. */
#ifndef ANALYZER_INPUT_ARCHIVE_H
#define ANALYZER_INPUT_ARCHIVE_H

#include "analyzer/input/source.h"

struct archive;

bool archive_recognizes(struct bytes head);

/* NULL on failure, also for one with too many files or that expands too far. */
struct archive *archive_open(const char *path, struct error *error);

/* NULL is allowed. Its sources must be closed first. */
void archive_close(struct archive *archive);

size_t archive_count(const struct archive *archive);

/* The name of an entry, valid as long as the archive; NULL for a folder or a hidden file. */
const char *archive_name(struct archive *archive, size_t index);

/* As source_open. `path` names the entry in messages. */
struct source *archive_source(struct archive *archive, size_t index, const char *path,
                              struct error *error);

#endif
