/* What one load leaves for the next of the same input, so that this reads only what was added to
 * its recordings. GC logs, and files that were skipped, are read again each time. */
#ifndef ANALYZER_INPUT_KEPT_INPUT_H
#define ANALYZER_INPUT_KEPT_INPUT_H

#include "analyzer/engine/model/reopen.h"
#include "analyzer/input/reader.h"

/* Tells one state of a file from another. */
struct file_stamp {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    int64_t modified_ns;
};

struct kept_file;

/* Starts zeroed. */
struct kept_input {
    struct model *model;  /* of the last load, whose caller owns it; NULL if there was none */
    bool must_start_anew; /* the model has something that cannot be kept */
    struct interner paths;
    ARRAY(struct kept_file *) files; /* by path */
    size_t found_count;
    struct before_logs before_logs;
    struct finished_part finished;
};

/* Forgets everything, so that the next load makes a new model. It does not touch the old one. */
void kept_input_release(struct kept_input *input);

/* A load first shows each file that it has found. */
void kept_input_find(struct kept_input *input, const char *path, struct file_stamp stamp);

/* Then it calls this. If each kept file is there, as it was or with more at its end, it reopens
 * the model and returns true. Otherwise it forgets everything. */
bool kept_input_reopen(struct kept_input *input);

/* NULL if the file is not kept. */
struct kept_file *kept_input_file(const struct kept_input *input, const char *path);

/* Reads a file that is not kept, by the reader's `read_on`, and keeps it if it can. */
bool kept_input_read_new(struct kept_input *input, const struct reader *reader,
                         struct source *source, struct file_stamp stamp, struct error *error);

/* Gives the reopened model what it lacks of a kept file. */
bool kept_input_read_added(struct kept_input *input, struct kept_file *file, struct error *error);

#endif
