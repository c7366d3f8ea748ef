/* The files that paths stand for. */
#ifndef ANALYZER_INPUT_WALK_H
#define ANALYZER_INPUT_WALK_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

struct walked_file {
    const char *path;
    const struct stat *status;
    bool is_named; /* on the command line, and not merely found in a folder */
};

/* When the file was last changed, since the epoch. */
int64_t walked_modified_ns(struct walked_file file);

/* What the functions are given lasts only for the call. */
struct walk_visitor {
    void *context;
    void (*found)(void *context, struct walked_file file);
    void (*skipped)(void *context, const struct error *reason); /* may be NULL */
};

/* Visits files, and the files in folders and their sub-folders, in the order of their names and
 * each once. Hidden entries are left out. Fails if a path that was named cannot be opened. */
bool walk_files(const char *const *paths, size_t path_count, struct walk_visitor visitor,
                struct error *error);

#endif
