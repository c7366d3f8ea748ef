/* What load.c, which reads the files, shares with load_files.c, which lists them. */
#ifndef ANALYZER_INPUT_LOAD_STATE_H
#define ANALYZER_INPUT_LOAD_STATE_H

#include "analyzer/input/archive.h"
#include "analyzer/input/coverage.h"
#include "analyzer/input/kept_input.h"
#include "analyzer/input/walk.h"

enum {
    NAMED_SKIPS = 5
};

struct file {
    const char *path;
    struct file_stamp stamp;
    bool is_named;           /* on the command line, and not merely found in a folder */
    struct source *deferred; /* a pipe that waits for the last round, as it cannot be reopened */
    bool is_done;
    struct archive *archive; /* that holds it, as this entry; or NULL */
    size_t entry;
    uint32_t rotation;
    const char *why_unread; /* until it is known whether others of its rotation were read */
};

struct rotation {
    size_t file_count;
    bool is_read; /* one of its files at least, as a log */
    bool has_skipped_file;
};

struct reader_state {
    const struct reader *reader;
    void *state;
};

struct load {
    const struct load_plan *plan;
    struct model *model;
    struct model
        *own_model; /* the same, or NULL once that of an earlier load has taken its place */
    struct arena arena;
    ARRAY(struct file) files;
    ARRAY(struct archive *) archives;
    struct interner stems;
    ARRAY(struct rotation) rotations; /* by stem */
    ARRAY(struct reader_state) states;
    struct progress progress;
    struct coverage coverage;
    uint64_t total_size;
    uint64_t done_size;
    size_t skipped_count;
    struct error first_skip;
};

/* The two functions of a walk_visitor whose context is the load. */
void load_add_file(void *context, struct walked_file found);
void load_skip(void *context, const struct error *reason);

bool file_is_archive_to_open(const struct file *file, const struct source *source);

/* Adds the archive's entries to the files, which may then have moved. */
bool load_add_archive(struct load *load, const char *path, struct error *error);

#endif
