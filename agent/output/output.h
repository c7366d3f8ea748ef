/* Where batches go: one file, or a folder of rotated files. For the writer thread. */
#ifndef AGENT_OUTPUT_OUTPUT_H
#define AGENT_OUTPUT_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/options/options.h"
#include "profile/batch.h"

struct output;

enum output_state {
    OUTPUT_READY,     /* output_append will take the next batch */
    OUTPUT_FULL,      /* as READY, but the file has reached its size: close it with that batch */
    OUTPUT_BLOCKED,   /* writes fail and the backlog is at its limit: offer no batch now */
    OUTPUT_NEEDS_FILE /* no file is open, or it was removed: call output_begin */
};

/* Returns NULL if memory ran out. `options` must outlive the output. */
struct output *output_create(const struct options *options);

/*
 * Opens the next file, whose first batch starts at `epoch_ns`, and applies retention. Holds a flock
 * on it until it is finished. Returns false, having logged why once, if it cannot. A full disk must
 * not stop a launch, so the first call then returns true, and output_poll asks for a file again.
 */
bool output_begin(struct output *output, int64_t epoch_ns);

/* Retries a failed write, checks that the file is still there, and tells what to do next. */
enum output_state output_poll(struct output *output);

/* Appends a batch. What cannot be written now is kept, and the file stays valid without it. */
void output_append(struct output *output, const struct batch *batch);

/* Closes the open file, if any. Returns false if batches were left unwritten. */
bool output_finish(struct output *output);

/* The open or last file's path, owned by the output. */
const char *output_path(const struct output *output);

size_t output_memory_bytes(const struct output *output);

void output_destroy(struct output *output);

#endif
