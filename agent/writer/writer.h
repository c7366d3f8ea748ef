/* Turns events into batches and files. All of it runs on the writer thread, inside memory_run. */
#ifndef AGENT_WRITER_WRITER_H
#define AGENT_WRITER_WRITER_H

#include <jni.h>

#include "agent/options/options.h"
#include "agent/output/output.h"

struct writer;

struct writer_start {
    int64_t time_ns;
    int64_t epoch_ns;
    int64_t process_cpu_ns;
    bool is_attached;
};

/* Returns NULL without memory. `options` and `output` must outlive the writer. */
struct writer *writer_create(JNIEnv *env, const struct options *options, struct output *output,
                             const struct writer_start *start);

/* Takes in the events so far, and appends a batch once a second. */
void writer_tick(struct writer *writer);

/* Writes the last batch, after the samplers have stopped. */
void writer_finish(struct writer *writer);

/* Needs no memory_run. */
void writer_destroy(struct writer *writer);

#endif
