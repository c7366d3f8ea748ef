/* A folder or an archive of source files. It lists its own files, and opens only those, so that no
 * path is ever built from a name in a recording. */
#ifndef ANALYZER_SOURCES_ROOT_H
#define ANALYZER_SOURCES_ROOT_H

#include "analyzer/engine/reports/source/text.h"
#include "base/interner.h"

struct root_file {
    const char *path; /* inside the root */
    uint64_t entry;   /* in an archive */
    uint32_t next;    /* the next file of the same name, or NO_ID */
};

/* The ends of the list of files that share a name. */
struct namesakes {
    uint32_t first;
    uint32_t last;
};

/* Starts zeroed, but for its path. */
struct source_root {
    const char *path;
    bool is_listed;
    const char *fault; /* why it, or a part of it, cannot be read; or NULL */
    struct zip *archive;
    struct interner names;             /* of files, without their folders */
    ARRAY(struct namesakes) namesakes; /* by name */
    ARRAY(struct root_file) files;
    struct arena arena; /* its `failed` says that memory ran out anywhere in the root */
};

/* Lists the source files, unless that is done. Symbolic links inside a folder are not followed. */
void source_root_list(struct source_root *root);

/* The index of the first file that has this name in any folder, or NO_ID. */
uint32_t source_root_find(struct source_root *root, const char *name);

/* Reads a file into the arena. On failure it returns NULL, and sets the root's `fault`. */
const struct source_text *source_root_read(struct source_root *root, uint32_t index,
                                           struct arena *arena);

void source_root_release(struct source_root *root);

/* Opens a regular file for reading, and never a device or a pipe. Returns -1 with errno set. */
int open_regular_file(const char *path, bool follows_link);

#endif
